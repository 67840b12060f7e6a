// Finds and makes elements. Strings only ever become text nodes, so no user's text is parsed.
export function find(id: string): HTMLElement;
export function find<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind;
export function find(id: string, kind: new () => HTMLElement = HTMLElement): HTMLElement {
    const element = document.getElementById(id);
    if (!(element instanceof kind)) throw new Error(`index.html has no ${kind.name} #${id}`);
    return element;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    className: string,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
}

export function makeSvg(tag: string, attributes: Record<string, string>, ...children: Node[]) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

export function icon(name: string): SVGElement {
    return makeSvg("svg", {}, makeSvg("use", { href: `#i-${name}` }));
}

/** Leaves equal content alone, which keeps a selection and spares a screen reader. */
export function fill(parent: Element, ...children: (Node | string)[]): void {
    const wanted = children.map((child) => (typeof child === "string" ? new Text(child) : child));
    const had = [...parent.childNodes];
    if (wanted.length !== had.length) {
        parent.replaceChildren(...wanted);
        return;
    }
    wanted.forEach((node, i) => {
        if (!had[i]?.isEqualNode(node)) had[i]?.replaceWith(node);
    });
}

/** The children of a `dl`. */
export function terms(rows: (readonly [string, string])[]): HTMLElement[] {
    return rows.flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]);
}

export function setPressed(button: HTMLElement, pressed: boolean): void {
    button.setAttribute("aria-pressed", String(pressed));
}

export function repeat(everyMs: number, signal: AbortSignal, task: () => void): void {
    const timer = setInterval(task, everyMs);
    signal.addEventListener("abort", () => {
        clearInterval(timer);
    });
    task();
}
