// The view is kept after the address's #, so that links, reloading and Back all lead to it.

/** @typedef {Record<string, string | number | undefined>} Changes Undefined removes a key. */

export let address = new URLSearchParams(window.location.hash.slice(1));
let pendingWrite = 0;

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
    window.history.replaceState(null, '', `#${address}`);
}

/**
 * Records a small move, which Back does not stop at. Browsers limit how often that may be done.
 * @param {Changes} changes
 */
export function remember(changes) {
    address = changed(changes, address);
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

/** @param {() => void} show Called now, and whenever the address changes. */
export function followAddress(show) {
    window.addEventListener('hashchange', () => {
        window.clearTimeout(pendingWrite);
        address = new URLSearchParams(window.location.hash.slice(1));
        show();
    });
    show();
}
