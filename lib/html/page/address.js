// The view is kept after the address's #, so that links, reloading and Back all lead to it.

/** @typedef {Record<string, string | number | undefined>} Changes Undefined removes a key. */

export let address = new URLSearchParams(window.location.hash.slice(1));
let pendingWrite = 0;
let knownHash = window.location.hash;
let noteChange = () => {};

/**
 * @param {Changes} changes
 * @param {URLSearchParams} base
 */
function changed(changes, base) {
    const result = new URLSearchParams(base);
    for (const [key, value] of Object.entries(changes)) {
        if (value === undefined || value === '')
            result.delete(key);
        else
            result.set(key, String(value));
    }
    return result;
}

/**
 * A link to a view, with nothing of the present one.
 * @param {Changes} keys
 */
export const linkTo = (keys) => `#${changed(keys, new URLSearchParams())}`;

function writeAddress() {
    window.clearTimeout(pendingWrite);
    // A link may have been followed already, though the page has not heard of it yet.
    if (window.location.hash !== knownHash)
        return;
    window.history.replaceState(null, '', `#${address}`);
    knownHash = window.location.hash;
}

/**
 * Records a small move, which Back does not stop at. Browsers limit how often that may be done.
 * @param {Changes} changes
 */
export function remember(changes) {
    address = changed(changes, address);
    noteChange();
    window.clearTimeout(pendingWrite);
    pendingWrite = window.setTimeout(writeAddress, 150);
}

/**
 * Makes a move that Back undoes, and has the page follow it.
 * @param {Changes} changes
 */
export function navigate(changes) {
    writeAddress();
    window.location.hash = `${changed(changes, address)}`;
}

/**
 * @param {string} key
 * @param {number} fallback
 */
export function addressNumber(key, fallback) {
    const value = Number(address.get(key) ?? NaN);
    return Number.isFinite(value) ? value : fallback;
}

/**
 * @param {() => void} note Called after any change, a small move too.
 * @param {() => void} show Called now, and after each move that Back undoes or makes.
 */
export function followAddress(note, show) {
    noteChange = note;
    window.addEventListener('hashchange', () => {
        window.clearTimeout(pendingWrite);
        address = new URLSearchParams(window.location.hash.slice(1));
        knownHash = window.location.hash;
        note();
        show();
    });
    note();
    show();
}
