// Encodes `PlainStates` with the Protobuf library, which the SDK's own reader does not use for them.
import { type MessageInitShape, create, toBinary } from "@bufbuild/protobuf";
import { PlainStatesSchema } from "../../src/generated/orrery/v1/snapshot_pb.js";

export type Columns = MessageInitShape<typeof PlainStatesSchema>;

export function plainBytes(columns: Columns): Uint8Array {
    return toBinary(PlainStatesSchema, create(PlainStatesSchema, columns));
}
