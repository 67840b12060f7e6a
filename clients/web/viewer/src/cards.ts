// The parts of the lobby's cards, and keeping a list of them up to date.
import { fragmentOf, type Place } from "./address.js";
import { confirmFirst } from "./dialogs.js";
import { fill, make } from "./dom.js";
import { complain } from "./notices.js";

export const MAX_CARDS = 200;

/** A card that stays keeps its links, and with them the focus and any click under way. */
export function showCards(list: HTMLElement, cards: HTMLElement[]): void {
    const keyOf = (card: Element) => card.querySelector("a")?.hash;
    const keys = new Set(cards.map(keyOf));
    for (const old of [...list.children]) {
        if (!keys.has(keyOf(old))) old.remove();
    }
    cards.forEach((card, i) => {
        const old = list.children.item(i);
        if (old && keyOf(old) === keyOf(card)) fill(old, ...card.childNodes);
        else list.insertBefore(card, old);
    });
}

export function link(place: Place, className: string, text: string): HTMLAnchorElement {
    return Object.assign(make("a", className, text), { href: fragmentOf(place) });
}

/** A button that asks before it does what cannot be undone. */
export function remover(
    verb: string,
    thing: string,
    consequence: string,
    remove: () => Promise<void>,
): HTMLElement {
    const button = make("button", "action danger", verb);
    button.setAttribute("aria-label", `${verb} ${thing}`);
    button.addEventListener("click", () => {
        confirmFirst(`${verb} ${thing}?`, consequence, verb, () => void remove().catch(complain));
    });
    return button;
}
