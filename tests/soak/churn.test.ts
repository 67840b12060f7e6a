// A few turns of each of the soak's activities, with no waits, so that it stays fit to run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Residents } from "./residents";
import { hostRoom, playMatch, revisit } from "./rooms";
import { Site } from "./site";
import { browse, stall, visit } from "./visits";

test("the server takes each kind of churn, and dismisses nobody", async () => {
    const site = await Site.open();
    const residents = new Residents(site);
    await residents.moveIn();
    for (const turn of [0, 5, 10]) {
        await residents.replaceBody(turn);
        await browse(site, turn);
        for (const act of [visit, stall, hostRoom, playMatch]) await act(site, turn, 0);
    }
    for (const turn of [0, 2]) await revisit(site, turn, 0);
    await residents.moveOut();
    await site.server.stop();

    assert.doesNotMatch(site.server.log(), /dismissed| error /);
    for (const what of ["clean leaves", "abrupt drops", "resumes", "replays", "forks"]) {
        assert.equal(site.counts.get(what), 1, what);
    }
});
