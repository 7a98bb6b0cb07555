export { default } from "util";
