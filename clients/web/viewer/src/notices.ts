// What the page tells the user: passing remarks, the state of the link, and longer reports.
import { fill, find, make } from "./dom.js";
import { codeOf, explain } from "./words.js";

const MAX_TOASTS = 3;
const TOAST_BASE_MS = 3000;
const TOAST_MS_PER_CHARACTER = 50;

export function toast(text: string): void {
    const toasts = find("toasts");
    if ([...toasts.children].some((shown) => shown.textContent === text)) return;
    const element = make("p", "toast", text);
    toasts.append(element);
    if (toasts.children.length > MAX_TOASTS) toasts.firstElementChild?.remove();
    setTimeout(
        () => {
            element.remove();
        },
        TOAST_BASE_MS + TOAST_MS_PER_CHARACTER * text.length,
    );
}

/** Says why a request failed, unless the user had already left. */
export function complain(error: unknown): void {
    if (codeOf(error) !== "closed") toast(explain(error));
}

/** It stays until it is replaced. Empty text clears it. */
export function showLinkState(text: string): void {
    const banner = find("link-state");
    banner.hidden = !text;
    fill(banner, text);
}

export function report(title: string, text: string): void {
    fill(find("report-title"), title);
    fill(find("report"), text);
    openDialog("report-dialog");
}

export function openDialog(id: string): void {
    const dialog = find(id, HTMLDialogElement);
    if (!dialog.open) dialog.showModal();
}
