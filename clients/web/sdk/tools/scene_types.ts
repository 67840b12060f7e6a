// Turns the schema's descriptors, on standard input, into the types of what a scene file holds.
import { readFileSync } from "node:fs";
import { createFileRegistry, fromBinary, ScalarType } from "@bufbuild/protobuf";
import type { DescEnum, DescField, DescMessage } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

const ROOTS = ["Scene", "CastRay", "CastShape", "Overlap", "Interest"];
const ENUM_ROOTS = ["Role", "RoomState", "ErrorCode", "RemovalCause"];
/** The mirror has the bare names. */
const DEFINITIONS = new Set(["Body", "Shape", "Joint", "Force"]);
/** The schema marks every field optional; the server refuses a message without these. */
const REQUIRED = new RegExp(
    "^((Sphere|Box|Capsule|Ellipsoid|Circle|Oval|Cylinder|Cone|Hull|Mesh)\\..*|Heightfield.heights|" +
        "Edge.to|(Impulse|Set[A-Za-z]+|MoveTo|Steer)\\.(body|joint|key)|" +
        "(CastRay|CastShape|Overlap)\\.(origin|direction|shape))$",
);
// Field numbers within a file's descriptor, by which comments are located.
const [MESSAGES, ENUMS, FIELDS] = [4, 5, 2];

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(0)));
const wanted = new Set<DescMessage | DescEnum>();

function comment(owner: DescMessage | DescEnum, field?: DescField): string {
    const path =
        owner.kind === "enum"
            ? [ENUMS, owner.file.enums.indexOf(owner)]
            : [MESSAGES, owner.file.messages.indexOf(owner)];
    if (field) path.push(FIELDS, field.parent.fields.indexOf(field));
    const place = owner.file.proto.sourceCodeInfo?.location.find(
        (location) => location.path.join() === path.join(),
    );
    const text = (place?.leadingComments ?? "").trim().replace(/\s+/g, " ");
    const fallback = field?.proto.defaultValue;
    const word = field?.enum?.values.find((value) => value.name === fallback)?.localName;
    return `/** ${text}${fallback ? ` Default: ${word?.toLowerCase() ?? fallback}.` : ""} */`;
}

function nameOf(type: DescMessage | DescEnum): string {
    if (type.name !== "Ref") wanted.add(type);
    return DEFINITIONS.has(type.name) ? `${type.name}Def` : type.name;
}

function typeOf(field: DescField): string {
    const named = field.message ?? field.enum;
    let item = named ? nameOf(named) : "number";
    if (field.scalar === ScalarType.STRING) item = "string";
    if (field.scalar === ScalarType.BOOL) item = "boolean";
    if (field.fieldKind === "map") return `Readonly<Record<string, ${item}>>`;
    return field.fieldKind === "list" ? `readonly ${item}[]` : item;
}

function declaration(type: DescMessage | DescEnum): string {
    if (type.kind === "enum") {
        const words = type.values.slice(1).map((value) => `"${value.localName.toLowerCase()}"`);
        return `export type ${type.name} = ${words.join(" | ")};`;
    }
    if (type.fields.length === 0) return `export type ${type.name} = Record<string, never>;`;
    const fields = type.fields.map((field) => {
        const required = REQUIRED.test(`${type.name}.${field.name}`);
        const rest = required ? `: ${typeOf(field)}` : `?: ${typeOf(field)} | undefined`;
        return `    ${comment(type, field)}\n    ${field.localName}${rest};\n`;
    });
    return `export interface ${nameOf(type)} {\n${fields.join("")}}`;
}

for (const name of [...ROOTS, ...ENUM_ROOTS]) {
    const type = registry.get(`orrery.v1.${name}`);
    if (type?.kind !== "message" && type?.kind !== "enum") throw new Error(`no type ${name}`);
    wanted.add(type);
}
console.log(`// Generated from the schema by tools/scene_types.ts.

/** A body, shape, joint or force: its name, its id, or the thing itself from the mirror. */
export type Ref = string | number | { readonly id: number };`);
// The set grows as its members name others.
for (const type of wanted) console.log(`\n${comment(type)}\n${declaration(type)}`);
