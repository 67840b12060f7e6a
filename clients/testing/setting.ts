// Where things are, as CTest or run.js says in the environment.
import assert from "node:assert/strict";

export function setting(name: `ORRERY_TEST_${string}`): string {
    const value = process.env[name];
    assert(value, `${name} is not set`);
    return value;
}
