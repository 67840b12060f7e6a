// Maps between the schema's messages and plain values as a scene file writes them.
import { create, ScalarType } from "@bufbuild/protobuf";
import type { DescEnum, DescField, DescMessage, Message, MessageShape } from "@bufbuild/protobuf";
import { OrreryError } from "./error.js";

type Fields = Record<string, unknown>;
type Choice = { case?: string; value?: unknown };

const MAX_UINT32 = 2 ** 32 - 1;
/** In a planar room each of these may be one number. */
const SPINS = new Set(["angular_velocity", "angular", "torque", "inertia"]);

export function invalid(place: string, cause: string): OrreryError {
    return new OrreryError("invalid", place ? `${place}: ${cause}` : cause);
}

function mismatch(place: string, wanted: string, value: unknown): OrreryError {
    let got: string = typeof value;
    if (typeof value === "string") got = JSON.stringify(value.slice(0, 64));
    else if (typeof value === "number" || value === null) got = String(value);
    else if (isList(value)) got = "a list";
    else if (isObject(value)) got = "an object";
    else if (typeof value === "object") got = kindOf(value);
    return invalid(place, `must be ${wanted}, got ${got}`);
}

function isList(value: unknown): value is ArrayLike<unknown> {
    return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** Such as `Object`, `Map` or `Promise`. */
function kindOf(value: unknown): string {
    return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** A promise, a map or a file has no fields to list, and would pass for an empty object. */
function isObject(value: unknown): value is Fields {
    return kindOf(value) === "Object" || kindOf(value) === "Module";
}

/** The word for an enum's value; `unknown` for one that is newer than this schema. */
export function wordOf(schema: DescEnum, value: number): string {
    return (value > 0 ? schema.value[value]?.localName.toLowerCase() : undefined) ?? "unknown";
}

function toEnum(schema: DescEnum, value: unknown, place: string): number {
    const choices = schema.values.slice(1);
    const word = typeof value === "string" ? value.toUpperCase() : undefined;
    const choice = choices.find(({ name, localName }) => word === localName || word === name);
    if (choice) return choice.number;
    const words = choices.map(({ number }) => `"${wordOf(schema, number)}"`);
    throw mismatch(place, `one of ${words.join(", ")}`, value);
}

function toWhole(value: unknown, max: number, place: string): number {
    if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max) {
        return value;
    }
    throw mismatch(place, `a whole number from 0 to ${max}`, value);
}

function toScalar(type: ScalarType | undefined, value: unknown, place: string): unknown {
    switch (type) {
        case ScalarType.STRING:
            if (typeof value !== "string") throw mismatch(place, "a string", value);
            return value;
        case ScalarType.BOOL:
            if (typeof value !== "boolean") throw mismatch(place, "true or false", value);
            return value;
        case ScalarType.UINT32:
            return toWhole(value, MAX_UINT32, place);
        case ScalarType.UINT64:
            if (typeof value === "string" && /^\d{1,19}$/.test(value)) return BigInt(value);
            return BigInt(toWhole(value, Number.MAX_SAFE_INTEGER, place));
        default:
            if (!Number.isFinite(value)) throw mismatch(place, "a finite number", value);
            return value;
    }
}

function toRef(value: unknown, place: string): unknown {
    if (typeof value === "string") return { name: value };
    if (typeof value === "number") return { id: value };
    if (!isObject(value)) throw mismatch(place, "a name or an id", value);
    // One of the mirror's things has much besides its id.
    return "id" in value ? { id: value.id } : value;
}

function toItem(field: DescField, value: unknown, place: string): unknown {
    if (field.enum) return toEnum(field.enum, value, place);
    if (!field.message) return toScalar(field.scalar, value, place);
    const fields = field.message.name === "Ref" ? toRef(value, place) : value;
    return toMessage(field.message, fields, place);
}

function toField(field: DescField, value: unknown, place: string): unknown {
    if (field.fieldKind === "map") {
        if (!isObject(value)) throw mismatch(place, "an object", value);
        return Object.fromEntries(
            Object.entries(value).map(([key, item]) => [
                key,
                toItem(field, item, `${place}[${JSON.stringify(key)}]`),
            ]),
        );
    }
    if (field.fieldKind !== "list") return toItem(field, value, place);
    const list = typeof value === "number" && SPINS.has(field.name) ? [value] : value;
    if (!isList(list)) throw mismatch(place, "a list", value);
    return Array.from(list, (item, i) => toItem(field, item, `${place}[${i}]`));
}

function editDistance(a: string, b: string): number {
    let row = Array.from({ length: b.length + 1 }, (_, j) => j);
    for (let i = 0; i < a.length; i++) {
        const above = row;
        row = [i + 1];
        for (let j = 0; j < b.length; j++) {
            const change = (above[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
            row.push(Math.min(change, (above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1));
        }
    }
    return row[b.length] ?? 0;
}

export function unknownField(place: string, key: string, known: readonly string[]): OrreryError {
    const shown = key.slice(0, 64);
    const [nearest] = known
        .map((name) => ({ name, distance: editDistance(shown, name) }))
        .filter(({ distance }) => distance <= Math.min(2, shown.length / 3))
        .sort((a, b) => a.distance - b.distance);
    const hint = nearest ? `; did you mean "${nearest.name}"?` : "";
    return invalid(place, `unknown field ${JSON.stringify(shown)}${hint}`);
}

/** Checks `value` against the schema. It throws an `invalid` error that names the place. */
export function toMessage<Schema extends DescMessage>(
    schema: Schema,
    value: unknown,
    place = "",
): MessageShape<Schema> {
    if (!isObject(value)) throw mismatch(place, "an object", value);
    const message = create(schema);
    const fields = message as Fields;
    const given = new Map<string, string>();
    for (const [key, item] of Object.entries(value)) {
        const field = schema.fields.find(
            ({ name, localName }) => key === localName || key === name,
        );
        if (!field) {
            const known = schema.fields.flatMap(({ name, localName }) => [localName, name]);
            throw unknownField(place, key, known);
        }
        if (item === undefined || item === null) continue;
        const member = (field.oneof ?? field).localName;
        const rival = given.get(member);
        if (rival) throw invalid(place, `give "${rival}" or "${key}", not both`);
        given.set(member, key);
        const converted = toField(field, item, place ? `${place}.${key}` : key);
        fields[member] = field.oneof ? { case: field.localName, value: converted } : converted;
    }
    return message;
}

function plainItem(field: DescField, value: unknown): unknown {
    if (field.enum) return wordOf(field.enum, value as number);
    if (field.message?.name === "Ref") return (value as { key: Choice }).key.value;
    if (field.message) return toPlain(field.message, value as Message);
    return typeof value === "bigint" ? Number(value) : value;
}

/** The fields that are set or have a default. An empty list is left out, as in a scene. */
export function toPlain(schema: DescMessage, message: Message): unknown {
    const fields = message as Fields;
    const plain: Fields = {};
    for (const field of schema.fields) {
        const name = field.localName;
        const value = fields[name];
        if (field.oneof) {
            const choice = fields[field.oneof.localName] as Choice;
            if (choice.case === name) plain[name] = plainItem(field, choice.value);
        } else if (field.fieldKind === "map") {
            plain[name] = value;
        } else if (Array.isArray(value)) {
            if (value.length > 0) plain[name] = value.map((item) => plainItem(field, item));
        } else if (Object.hasOwn(fields, name) || field.proto.defaultValue !== "") {
            plain[name] = plainItem(field, value);
        }
    }
    return plain;
}

/** Refuses a key that is not in `known`, so that a misspelt option is not dropped. */
export function checkOptions(place: string, options: unknown, known: readonly string[]): void {
    if (!isObject(options)) throw mismatch(place, "an object", options);
    const stranger = Object.keys(options).find((key) => !known.includes(key));
    if (stranger !== undefined) throw unknownField(place, stranger, known);
}

export function checkDuration(place: string, ms: unknown, leastMs = 0): void {
    if (ms === undefined || (typeof ms === "number" && ms >= leastMs)) return;
    throw mismatch(place, `${leastMs} or more`, ms);
}
