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
 */

export const AXIS_HEIGHT = 22;
const LINE_HEIGHTS = {jvm: 20, pool: 18, thread: 18, calls: 15};
/** The levels of calls that are shown at first, shared among the threads. */
const FIRST_LEVELS = 24;

/**
 * Mostly idle: active for under a thousandth of the time, and in no call.
 * @param {import('./spans.js').Spans} spans
 * @param {number} row
 */
export const isQuiet = (spans, row) =>
    spans.levels[row].length === 1 && threadAt(row).activeNs <= (trace.to - trace.from) / 1000;

/**
 * @param {import('./spans.js').Spans} spans
 * @param {(row: number) => boolean} isShown
 * @param {Set<string>} toggled The keys of the JVMs and pools that are closed, and the threads that are open.
 */
export function layOut(spans, isShown, toggled) {
    const shown = threads.filter(({row}) => isShown(row));
    const callers = shown.filter(({row}) => spans.levels[row].length > 1).length;
    const firstLevels = clamp(Math.floor(FIRST_LEVELS / callers), 1, FIRST_LEVELS);
    /** @type {Map<number, number>} */
    const poolSizes = new Map();
    for (const {pool} of shown)
        poolSizes.set(pool, (poolSizes.get(pool) ?? 0) + 1);

    /** @type {Line[]} */
    const lines = [];
    /** @type {(kind: Line['kind'], fields: Partial<Line>) => void} */
    const add = (kind, fields) => {
        const top = lines.at(-1)?.end ?? AXIS_HEIGHT;
        lines.push({
            kind, top, end: top + LINE_HEIGHTS[kind], title: '', key: '',
            isOpen: !toggled.has(fields.key ?? ''), indent: 0, row: 0, spans: [], ...fields,
        });
    };
    shown.forEach((thread, i) => {
        const {row, jvm, pool} = thread;
        if (shown[i - 1]?.jvm !== jvm)
            add('jvm', {title: trace.jvms.find(({id}) => id === jvm)?.label, key: `j${jvm}`, spans: spans.pauses.get(jvm) ?? []});
        const size = poolSizes.get(pool) ?? 0;
        if (toggled.has(`j${jvm}`))
            return;
        if (size > 1 && shown[i - 1]?.pool !== pool)
            add('pool', {title: `${poolName(thread)} (${formatCounted(size, 'thread')})`, key: `p${pool}`, indent: 1});
        if (size > 1 && toggled.has(`p${pool}`))
            return;
        const [stretches, ...calls] = spans.levels[row];
        const isOpen = toggled.has(`t${row}`);
        const key = calls.length > firstLevels ? `t${row}` : '';
        add('thread', {title: thread.name, key, isOpen, indent: size > 1 ? 2 : 1, row, spans: stretches});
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
