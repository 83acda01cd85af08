// Numbers and names as the commands print them.

/**
 * Three significant digits, in the largest unit that fits.
 * @param {number} value
 * @param {string[]} units
 * @param {number} step
 */
function withUnit(value, units, step) {
    let unit = 0;
    while (unit + 1 < units.length && Math.abs(value) >= step ** (unit + 1))
        unit++;
    const whole = Math.abs(value) / step ** unit;
    const decimals = unit === 0 || whole >= 100 ? 0 : whole >= 10 ? 1 : 2;
    const rounded = Math.round(value * 10 ** decimals / step ** unit) / 10 ** decimals;
    return `${rounded.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export const formatTime = (ns) => withUnit(ns, ['ns', 'us', 'ms', 's'], 1000);

/** @param {number} bytes */
export const formatSize = (bytes) => withUnit(bytes, ['B', 'KiB', 'MiB', 'GiB'], 1024);

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString('en-US');

/**
 * @param {number} count
 * @param {string} noun
 */
export const formatCounted = (count, noun) =>
    `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * A time since the trace began, with enough decimals to tell it from one `step` later.
 * @param {number} ns
 */
export function formatInstant(ns, step = 1000) {
    const decimals = clamp(9 - Math.floor(Math.log10(step)), 0, 9);
    return `${(ns / 1e9).toFixed(decimals)} s`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
    const percent = whole > 0 ? 100 * part / whole : 0;
    return percent > 0 && percent < 1 ? '<1%' : `${percent.toFixed(0)}%`;
}

/**
 * A method, site or class without its package.
 * @param {string} label
 */
export const withoutPackage = (label) => label.replace(/^([a-z_][a-z\d_]*\.)+(?=[A-Z]|[^.]*\.[^.]*$)/, '');

/** @param {string} sentence */
export const withoutPackages = (sentence) => sentence.replace(/(?<= )([a-z][a-z\d_]*\.)+(?=[A-Z])/g, '');

/**
 * A command that a shell takes as these words.
 * @param {string[]} words
 */
export const formatCommand = (words) => words
    .map((word) => /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`)
    .join(' ');

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
