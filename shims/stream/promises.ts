import { named } from "internal/define";
import { finishedAsPromise } from "internal/stream/finished";
import { pipelineAsPromise } from "internal/stream/pipeline";

export default { pipeline: named("pipeline", pipelineAsPromise), finished: named("finished", finishedAsPromise) };
