import { finishedAsPromise } from "internal/stream/finished";
import { pipelineAsPromise } from "internal/stream/pipeline";

export default { pipeline: pipelineAsPromise, finished: finishedAsPromise };
