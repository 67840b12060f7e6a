// A value in the file's JSON that knows its place, so that every complaint can name it.
import type { Quat, Vec3 } from "./math";

/** The file cannot be imported. The message is for the user. */
export class BadFile extends Error {}

export type Warn = (message: string) => void;

const MAX_QUOTED_LENGTH = 40;

export class Field {
    constructor(
        private readonly value: unknown,
        readonly path = "",
    ) {}

    get present(): boolean {
        return this.value !== undefined && this.value !== null;
    }

    fail(problem: string): never {
        throw new BadFile(this.path ? `${this.path}: ${problem}` : problem);
    }

    /** A member of this object, at any depth. What is absent has only absent members. */
    get(...keys: string[]): Field {
        return keys.reduce<Field>(
            (field, key) =>
                new Field(field.object()[key], field.path ? `${field.path}.${key}` : key),
            this,
        );
    }

    object(): Record<string, unknown> {
        if (!this.present) return {};
        if (typeof this.value !== "object" || Array.isArray(this.value)) this.expected("an object");
        return this.value as Record<string, unknown>;
    }

    list(): Field[] {
        return this.array().map((item, i) => new Field(item, `${this.path}[${i}]`));
    }

    /** The item of `table` whose index this is. */
    pick<T>(table: readonly T[], what: string): T {
        const index = this.count();
        return (
            table[index] ?? this.fail(`there is no ${what} ${index}; the file has ${table.length}`)
        );
    }

    number(fallback?: number): number {
        const value = this.value ?? fallback;
        // Everything ends up in single precision.
        return typeof value === "number" && Number.isFinite(Math.fround(value))
            ? value
            : this.expected("a number");
    }

    optionalNumber(): number | undefined {
        return this.present ? this.number() : undefined;
    }

    nonNegative(fallback?: number): number {
        const value = this.number(fallback);
        return value >= 0 ? value : this.expected("0 or more");
    }

    positive(fallback?: number): number {
        const value = this.number(fallback);
        return value > 0 ? value : this.expected("above 0");
    }

    count(fallback?: number): number {
        const value = this.nonNegative(fallback);
        return Number.isInteger(value) ? value : this.expected("a whole number");
    }

    flag(): boolean {
        const value = this.value ?? false;
        return typeof value === "boolean" ? value : this.expected("true or false");
    }

    text(fallback?: string): string {
        const value = this.value ?? fallback;
        return typeof value === "string" ? value : this.expected("a string");
    }

    texts(): string[] {
        return this.list().map((item) => item.text());
    }

    oneOf<T extends string | number>(choices: readonly T[], fallback?: T): T {
        const value = this.value ?? fallback;
        return choices.find((c) => c === value) ?? this.expected(`one of ${choices.join(", ")}`);
    }

    numbers(length: number): number[] {
        if (this.array().length !== length) this.expected(`${length} numbers`);
        return this.list().map((item) => item.number());
    }

    vector(fallback: Vec3): Vec3 {
        return this.present ? (this.numbers(3) as Vec3) : fallback;
    }

    rotation(): Quat {
        if (!this.present) return [0, 0, 0, 1];
        const parts = this.numbers(4);
        return Math.hypot(...parts) > 0 ? (parts as Quat) : this.expected("a unit quaternion");
    }

    private array(): unknown[] {
        if (!this.present) return [];
        return Array.isArray(this.value) ? this.value : this.expected("a list");
    }

    private expected(what: string): never {
        if (!this.present) this.fail(`is missing; it must be ${what}`);
        const text =
            typeof this.value === "number" ? String(this.value) : JSON.stringify(this.value);
        const cut = text.length > MAX_QUOTED_LENGTH ? "..." : "";
        this.fail(`must be ${what}, got ${text.slice(0, MAX_QUOTED_LENGTH)}${cut}`);
    }
}
