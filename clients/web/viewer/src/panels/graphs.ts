// Small graphs of the last minute's tick time, round trip and bandwidth.
import type { Context } from "../context.js";
import { fill, find, make, makeSvg, repeat } from "../dom.js";
import { figure } from "../words.js";

const SAMPLE_MS = 1000;
const SAMPLES = 60;
const HEIGHT = 20;
// So that the highest point does not touch the edge.
const HEADROOM = 1.15;

class Graph {
    readonly element: HTMLElement;
    private readonly samples: number[] = [];
    private readonly reading = make("b", "", "–");
    private readonly area = makeSvg("polygon", {});
    private readonly line = makeSvg("polyline", {});

    constructor(
        title: string,
        private readonly unit: string,
    ) {
        const box = { viewBox: `0 0 ${SAMPLES - 1} ${HEIGHT}`, preserveAspectRatio: "none" };
        const plot = makeSvg("svg", { ...box, "aria-hidden": "true" }, this.area, this.line);
        this.element = make("div", "graph", make("span", "", title), this.reading, plot);
    }

    add(sample: number): void {
        const { samples } = this;
        if (samples.push(sample) > SAMPLES) samples.shift();
        const top = HEADROOM * Math.max(...samples) || 1;
        const first = SAMPLES - samples.length;
        const points = samples.map((y, i) => `${first + i},${HEIGHT * (1 - y / top)}`).join(" ");
        this.line.setAttribute("points", points);
        this.area.setAttribute("points", `${first},${HEIGHT} ${points} ${SAMPLES - 1},${HEIGHT}`);
        fill(this.reading, `${figure(sample)} ${this.unit}`);
    }
}

export function startGraphs({ client, room, signal }: Context): void {
    const tick = new Graph("Tick time", "ms");
    const trip = new Graph("Round trip", "ms");
    const bandwidth = new Graph("Bandwidth", "kB/s");
    find("graphs").replaceChildren(tick.element, trip.element, bandwidth.element);
    repeat(SAMPLE_MS, signal, () => {
        if (client.state !== "connected" || document.hidden) return;
        const { roundTripMs, receivedBytesPerSecond, sentBytesPerSecond } = client.stats;
        trip.add(roundTripMs);
        bandwidth.add((receivedBytesPerSecond + sentBytesPerSecond) / 1000);
        // The server has to list its rooms for this, so it is asked only while somebody looks.
        if (find("details").hidden) return;
        room.refreshInfo().then(
            ({ stepTimeUs }) => {
                tick.add(stepTimeUs / 1000);
            },
            () => undefined, // A gap in a graph needs no notice.
        );
    });
}
