// Unpacks the timeline's data, and finds spans in it. The spans of one list never overlap.
import {threads, trace} from './trace.js';

/**
 * @typedef {object} Span
 * @property {'call' | 'work' | 'stretch' | 'pause'} kind Work is for a request.
 * @property {number} start
 * @property {number} end
 * @property {number} row For a pause, its JVM.
 * @property {number} depth A call's, from 1; otherwise 0.
 * @property {number} label A call's method, a route, or what a stretch waited on.
 * @property {number} activity A stretch's; for a mixed one, its largest.
 * @property {{percent: number, other: number, otherPercent: number}} [mix]
 * @property {number} [request]
 * @property {Wait} [wait]
 *
 * @typedef {object} Wait It may reach beyond its stretch: past the window, or until it had a CPU.
 * @property {number} start
 * @property {number} end
 * @property {number} site
 * @property {number} ending Its enum jr_wait_ending.
 * @property {boolean} isLonger Its true start or end is not in the trace.
 * @property {boolean} isInferred Its site is that of an earlier wait.
 * @property {boolean} isWakerInferred
 * @property {number | string} waker A row, or the name of a thread that has none, or zero.
 * @property {number} wakerSite
 * @property {number} woken
 * @property {number | string} holder The thread that held its lock for longest.
 * @property {{start: number, end: number}} hold
 *
 * @typedef {{start: number, end: number, weight: number, from: number, to: number}} Arrow
 */

const MIXED = 99;

/**
 * @param {Span} span
 * @param {(number | string)[]} items
 */
function readWait(span, items) {
    const [before, after, label, site, flags, , wakerSite = 0, woken = 0, , holdStart = 0, holdEnd = 0] = items.map(Number);
    const end = span.end + after;
    span.label = label;
    span.wait = {
        start: span.start - before, end, site, ending: flags >> 3,
        isWakerInferred: (flags & 4) > 0, isInferred: (flags & 2) > 0, isLonger: (flags & 1) > 0,
        waker: items[5] ?? 0, wakerSite, woken: end - woken,
        holder: items[8] ?? 0, hold: {start: end - holdStart, end: end - holdEnd},
    };
}

/**
 * @param {number[]} numbers
 * @param {number} row
 */
function readStretches(numbers, row) {
    /** @type {Span[]} */
    const list = [];
    for (let at = 0, end = 0; at < numbers.length;) {
        const start = end + numbers[at++];
        end = start + numbers[at++];
        /** @type {Span} */
        const span = {kind: 'stretch', start, end, row, depth: 0, label: 0, activity: numbers[at++]};
        if (span.activity === MIXED) {
            span.activity = numbers[at++];
            span.mix = {percent: numbers[at++], other: numbers[at++], otherPercent: numbers[at++]};
        }
        const wait = numbers[at];
        if (Array.isArray(wait)) {
            readWait(span, wait);
            at++;
        }
        list.push(span);
    }
    return list;
}

/**
 * @param {number[]} numbers
 * @param {'call' | 'work' | 'pause'} kind
 */
function readLevel(numbers, kind) {
    const [row, depth] = numbers;
    /** @type {Span[]} */
    const list = [];
    for (let at = 2, end = 0; at < numbers.length;) {
        const start = end + numbers[at++];
        end = start + numbers[at++];
        list.push({kind, start, end, row, depth, label: numbers[at++], activity: 0, ...kind === 'work' && {request: numbers[at++]}});
    }
    return list;
}

/**
 * Puts exact stretches in the place of the mixed ones that they lie in.
 * @param {Span[]} coarse
 * @param {Span[]} fine
 */
function refine(coarse, fine) {
    return fine.length === 0 ? coarse : coarse.flatMap((span) => {
        const parts = [];
        let start = span.start;
        for (let i = firstAfter(fine, start); span.mix && fine[i]?.end <= span.end; i++) {
            if (fine[i].start > start)
                parts.push({...span, start, end: fine[i].start});
            if (fine[i].start >= start) {
                parts.push(fine[i]);
                start = fine[i].end;
            }
        }
        return start < span.end ? [...parts, {...span, start}] : parts;
    });
}

function readArrows() {
    /** @type {Map<string, Arrow>} */
    const distinct = new Map();
    for (const numbers of [trace.fine.arrows, trace.coarse.arrows]) {
        for (let at = 0; at < numbers.length; at += 5) {
            const [start, duration, weight, from, to] = numbers.slice(at, at + 5);
            const key = `${start} ${from} ${to}`;
            if (weight >= (distinct.get(key)?.weight ?? 0))
                distinct.set(key, {start, end: start + duration, weight, from, to});
        }
    }
    return [...distinct.values()].sort((a, b) => b.weight - a.weight);
}

export function readSpans() {
    /** By row and then by depth, with a thread's stretches at depth 0. */
    const levels = [[], ...threads.map(({row}) => [refine(
        readStretches(trace.coarse.stretches[row - 1], row),
        readStretches(trace.fine.stretches[row - 1], row))])];
    for (const numbers of [...trace.coarse.calls, ...trace.fine.calls]) {
        const [row, depth] = numbers;
        while (levels[row].length <= depth)
            levels[row].push([]);
        levels[row][depth] = levels[row][depth].concat(readLevel(numbers, 'call'))
            .sort((a, b) => a.start - b.start || a.end - b.end);
    }
    const pauses = new Map(trace.coarse.pauses.map((numbers) => [numbers[0], readLevel(numbers, 'pause')]));
    /** @type {Span[][]} By row. */
    const work = levels.map(() => []);
    for (const numbers of [...trace.coarse.work, ...trace.fine.work])
        work[numbers[0]] = work[numbers[0]].concat(readLevel(numbers, 'work')).sort((a, b) => a.start - b.start);
    return {levels, work, pauses, arrows: readArrows()};
}

/** @typedef {ReturnType<typeof readSpans>} Spans The arrows are heaviest first. */

/**
 * The place of the first span that ends after this time, or the list's length.
 * @param {{end: number}[]} list
 * @param {number} time
 */
export function firstAfter(list, time) {
    let low = 0;
    for (let high = list.length; low < high;) {
        const middle = (low + high) >> 1;
        if (list[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/**
 * The span at this time, or else the nearest within `reach`.
 * @param {Span[]} list
 * @param {number} time
 * @param {number} reach
 * @returns {Span | undefined}
 */
export function spanNear(list, time, reach) {
    const place = firstAfter(list, time);
    const after = place < list.length ? Math.max(0, list[place].start - time) : Infinity;
    const before = place > 0 ? time - list[place - 1].end : Infinity;
    return Math.min(after, before) <= reach ? list[after <= before ? place : place - 1] : undefined;
}

/**
 * The row of a wait's waker or holder, or zero if the page does not draw that thread.
 * @param {number | string | undefined} thread
 */
export const rowOf = (thread) => typeof thread === 'number' ? thread : 0;

/**
 * What a thread did for most of a time: its longest stretch if that is a wait, or else the
 * innermost call that covers over half of the time, or else that stretch.
 * @param {Span[][]} levels
 * @param {{start: number, end: number}} time
 * @returns {Span | undefined}
 */
export function mainSpan(levels, {start, end}) {
    const overlap = (/** @type {Span | undefined} */ span) => span ? Math.min(span.end, end) - Math.max(span.start, start) : -Infinity;
    const [stretch, ...calls] = levels.map((list) => list.slice(firstAfter(list, start), firstAfter(list, end) + 1)
        .reduce((/** @type {Span | undefined} */ best, span) => overlap(span) > overlap(best) ? span : best, undefined));
    const isMost = (/** @type {Span | undefined} */ span) => overlap(span) > (end - start) / 2;
    return stretch?.wait && isMost(stretch) ? stretch : calls.filter(isMost).at(-1) ?? stretch;
}
