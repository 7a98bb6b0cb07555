import { createGlobalConsole } from "internal/console/console";

const console = createGlobalConsole();

// These speak only to an inspector. As in Node, they do nothing while none is attached.
export default Object.assign(console, {
  profile(): void {},
  profileEnd(): void {},
  timeStamp(): void {},
  context: (): object => ({ ...console }),
  createTask: (): object => ({ run: (task: () => unknown): unknown => task() }),
});
