// Stacks the timeline's lines: each JVM, its pools, their threads, and each thread's calls.
import {clamp, formatCounted} from './format.js';
import {firstAfter} from './spans.js';
import {poolName, threadAt, threads, trace} from './trace.js';

/**
 * @typedef {object} Line
 * @property {'jvm' | 'pool' | 'thread' | 'calls'} kind
 * @property {number} top
 * @property {number} end Its bottom.
 * @property {string} title
 * @property {string} key Names what a click on its title opens or closes; empty if nothing.
 * @property {boolean} isOpen
 * @property {number} indent
 * @property {number} row Its thread, or zero.
 * @property {import('./spans.js').Span[]} spans
 * @property {import('./spans.js').Span[][]} miniature For a closed pool, some of its threads, a pixel high each.
 */

export const AXIS_HEIGHT = 22;
const LINE_HEIGHTS = {jvm: 20, pool: 18, thread: 18, calls: 15};
/** The levels of calls that are shown at first, shared among the threads. */
const FIRST_LEVELS = 24;
/** A larger pool is closed at first. */
const MINIATURE_THREADS = 120;

/**
 * Mostly idle: active for under a thousandth of the time, and in no call or request.
 * @param {import('./spans.js').Spans} spans
 * @param {number} row
 */
export const isQuiet = (spans, row) =>
    spans.levels[row].length === 1 && spans.work[row].length === 0 &&
    threadAt(row).activeNs <= (trace.to - trace.from) / 1000;

/**
 * @param {import('./spans.js').Spans} spans
 * @param {(row: number) => boolean} isShown
 * @param {Set<string>} toggled The keys of what has been opened or closed.
 */
export function layOut(spans, isShown, toggled) {
    const shown = threads.filter(({row}) => isShown(row));
    const callers = shown.filter(({row}) => spans.levels[row].length > 1).length;
    const firstLevels = clamp(Math.floor(FIRST_LEVELS / callers), 1, FIRST_LEVELS);
    /** @type {Map<number, number[]>} */
    const pools = new Map(shown.map(({pool}) => [pool, []]));
    for (const {pool, row} of shown)
        pools.get(pool)?.push(row);

    /** @type {Line[]} */
    const lines = [];
    /** @type {(kind: Line['kind'], fields: Partial<Line>) => void} */
    const add = (kind, fields) => {
        const top = lines.at(-1)?.end ?? AXIS_HEIGHT;
        lines.push({
            kind, top, end: top + LINE_HEIGHTS[kind] + (fields.miniature?.length ?? 0), title: '', key: '',
            isOpen: !toggled.has(fields.key ?? ''), indent: 0, row: 0, spans: [], miniature: [], ...fields,
        });
    };
    shown.forEach((thread, i) => {
        const {row, jvm, pool} = thread;
        if (shown[i - 1]?.jvm !== jvm)
            add('jvm', {title: trace.jvms.find(({id}) => id === jvm)?.label, key: `j${jvm}`, spans: spans.pauses.get(jvm) ?? []});
        const members = pools.get(pool) ?? [];
        const size = members.length;
        const isPoolOpen = toggled.has(`p${pool}`) === size > MINIATURE_THREADS;
        if (toggled.has(`j${jvm}`))
            return;
        if (size > 1 && shown[i - 1]?.pool !== pool) {
            const sample = members.filter((_, place) => !isPoolOpen && place % Math.ceil(size / MINIATURE_THREADS) === 0);
            add('pool', {
                title: `${poolName(thread)} (${formatCounted(size, 'thread')})`, key: `p${pool}`, indent: 1,
                isOpen: isPoolOpen, miniature: sample.map((member) => spans.levels[member][0]),
            });
        }
        if (size > 1 && !isPoolOpen)
            return;
        const [stretches, ...calls] = spans.levels[row];
        const isOpen = toggled.has(`t${row}`);
        const key = calls.length > firstLevels ? `t${row}` : '';
        add('thread', {title: thread.name, key, isOpen, indent: size > 1 ? 2 : 1, row, spans: stretches});
        if (spans.work[row].length > 0)
            add('calls', {row, spans: spans.work[row], title: 'requests', indent: 3});
        for (const level of isOpen ? calls : calls.slice(0, firstLevels))
            add('calls', {row, spans: level});
        if (key && !isOpen)
            Object.assign(lines[lines.length - 1], firstLevels > 1 && {title: `${formatCounted(calls.length - firstLevels, 'deeper level')}`, key, isOpen, indent: 3});
    });
    return lines;
}

/**
 * @param {Line[]} lines
 * @param {number} y From the top of the content.
 * @returns {Line | undefined}
 */
export const lineAt = (lines, y) => lines[firstAfter(lines, y)];
