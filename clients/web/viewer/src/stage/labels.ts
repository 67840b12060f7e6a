// Writes its owner's name over each character. A name is painted as text, and never parsed.
import { CanvasTexture, Group, Sprite, SpriteMaterial, SRGBColorSpace } from "three";
import type { Figure } from "./figures.js";

const MAX_LABELS = 128;
const HEIGHT_PX = 20;
const MAX_WIDTH_PX = 160;
const TEXELS_PER_PX = 2;
const FONT = `600 ${12 * TEXELS_PER_PX}px system-ui, sans-serif`;

interface Label {
    readonly figure: Figure;
    readonly sprite: Sprite;
    readonly widthPx: number;
}

export class Labels {
    readonly group = new Group();
    private labels: Label[] = [];

    reconcile(figures: Figure[]): void {
        const named = figures
            .filter(({ body }) => body.character && body.owner)
            .slice(0, MAX_LABELS);
        const kept = this.labels.filter(({ figure }) => named.includes(figure));
        this.labels.filter((label) => !kept.includes(label)).forEach(discard);
        this.labels = named.map(
            (figure) => kept.find((label) => label.figure === figure) ?? this.make(figure),
        );
    }

    /** `pixel` is the tangent of the angle that one takes up. */
    update(pixel: number): void {
        for (const { figure, sprite, widthPx } of this.labels) {
            figure.centre(sprite.position).y += figure.radius;
            sprite.scale.set(widthPx * pixel, HEIGHT_PX * pixel, 1);
        }
    }

    dispose(): void {
        this.labels.forEach(discard);
    }

    private make(figure: Figure): Label {
        const canvas = paint(figure.body.owner ?? "");
        const map = new CanvasTexture(canvas);
        map.colorSpace = SRGBColorSpace;
        const sprite = new Sprite(
            new SpriteMaterial({
                map,
                sizeAttenuation: false,
                depthTest: false,
                fog: false,
            }),
        );
        sprite.center.set(0.5, -0.3);
        this.group.add(sprite);
        return { figure, sprite, widthPx: canvas.width / TEXELS_PER_PX };
    }
}

function discard({ sprite }: Label): void {
    sprite.removeFromParent().material.map?.dispose();
    sprite.material.dispose();
}

function paint(name: string): HTMLCanvasElement {
    const canvas = document.createElement("canvas");
    const pen = canvas.getContext("2d");
    if (pen) {
        const height = HEIGHT_PX * TEXELS_PER_PX;
        pen.font = FONT;
        const width = Math.ceil(
            Math.min(pen.measureText(name).width + height, MAX_WIDTH_PX * TEXELS_PER_PX),
        );
        Object.assign(canvas, { width, height });
        Object.assign(pen, { strokeStyle: "#0f1218c0", lineWidth: height, lineCap: "round" });
        pen.moveTo(height / 2, height / 2);
        pen.lineTo(width - height / 2, height / 2);
        pen.stroke();
        Object.assign(pen, { font: FONT, fillStyle: "#f2f4f8", textBaseline: "middle" });
        pen.fillText(name, height / 2, height / 2 + 1);
    }
    return canvas;
}
