// The data that lib/html wrote into the page. Times are nanoseconds since the trace began, a `row`
// is a thread's number, counted from 1, and a label is a place in `labels`.
import {formatCommand, formatInstant} from './format.js';

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} nothing What to say when it has no rows.
 * @property {number} filters The kinds that it applies, as the bits of enum jr_filter_kind.
 * @property {number} rowCount With those that were left out.
 * @property {number} mayHaveMore The rows after `rowCount` were not counted.
 * @property {number} leading So many rows come first in its order. The rest are a column's largest.
 * @property {number} topSize So many of each amount's largest are among the rows.
 * @property {{name: string, matters: number, role: 'key' | 'detail' | 'headline' | 'measure'}[]} columns
 * @property {(string | number | null)[][]} rows The cells, and then a digit for the type of each.
 * @property {string[]} warnings
 *
 * @typedef {object} Layer What the timeline draws; spans.js reads it.
 * @property {number} shortestCall
 * @property {number} shortestWork
 * @property {number} shortestPause
 * @property {number} shortestArrow
 * @property {number} resolution Shorter stretches of activity may have been mixed.
 * @property {number[][]} calls
 * @property {number[][]} work For requests.
 * @property {number[][]} pauses
 * @property {number[][]} stretches
 * @property {number[]} arrows
 *
 * @typedef {object} Flame The first nodes, which are not listed, are row 0 and the threads' rows.
 * @property {number[]} nodes A parent, a label and a line for each.
 * @property {number[]} times A node, an activity and its self time.
 * @property {number} smallest Frames with less time were left out.
 * @property {number} isFull
 *
 * @typedef {object} SlowCall Or a request, or a span.
 * @property {number} rank
 * @property {number} row
 * @property {number} depth
 * @property {number} start
 * @property {number} duration
 * @property {number} method
 * @property {number} isOpen
 * @property {string} values
 * @property {number} request Its id in its JVM, or zero.
 * @property {string} glob That chooses its like.
 * @property {string} best The change with the largest gain.
 * @property {string} pair Two changes that only pay together.
 * @property {string} doubt
 * @property {number} queued Its time in queues.
 * @property {{duration: number, lines: string[], gain: string, remedy: string}[]} causes Largest first.
 * @property {number} otherCauses The time of those that are too small to list.
 * @property {number[]} steps The start, duration and row of each part of its critical path.
 *
 * @typedef {object} Jvm
 * @property {number} id
 * @property {string} label
 * @property {string} mainClass
 * @property {string} version
 * @property {string} groups
 * @property {string} shortfall Why its trace is incomplete.
 * @property {number} startedMs
 *
 * @typedef {object} Trace
 * @property {number} from
 * @property {number} to
 * @property {number} isWindow
 * @property {number} isDamaged
 * @property {string[]} filters
 * @property {string[]} inputs
 * @property {Jvm[]} jvms
 * @property {[string, number, number, number, number, number][]} threads
 * @property {number} threadsLeftOut
 * @property {string[]} activities
 * @property {number[]} activityTimes
 * @property {Table[]} tables
 * @property {Flame} callFlame
 * @property {Flame} sampleFlame
 * @property {Flame} memoryFlame It has bytes in place of times.
 * @property {Layer} coarse The whole run.
 * @property {Layer} fine What `coarse` lacks, within the `detailed` windows.
 * @property {number[]} detailed The start and end of each window.
 * @property {SlowCall[]} slowCalls
 * @property {string[]} labels
 */

/** @type {Trace} */
export const trace = JSON.parse(document.getElementById('trace')?.textContent ?? '');
trace.slowCalls.sort((a, b) => a.rank - b.rank);

export const threads = trace.threads.map(([name, javaId, jvm, pool, flameRow, activeNs], i) =>
    ({row: i + 1, name, javaId, jvm, pool, flameRow, activeNs}));

/** @typedef {typeof threads[number]} Thread */

/** @param {number} row */
export const threadAt = (row) => threads[row - 1];

/** @param {Thread} thread */
export const poolName = (thread) => `${threadAt(thread.pool).name.replace(/\d+$/, '')}*`;

/**
 * With its JVM, where there are several.
 * @param {number} row
 */
export function threadTitle(row) {
    const {name, jvm} = threadAt(row);
    return trace.jvms.length > 1 ? `${name} in ${trace.jvms.find(({id}) => id === jvm)?.label}` : name;
}

/** The activities that occur, as their numbers. */
export const presentActivities = [...trace.activities.keys()].filter((i) => trace.activityTimes[i] > 0);

/** @type {Record<string, string>} */
export const activityMeanings = {
    running: 'running, or waiting for a CPU or for I/O',
    cpu: 'on a CPU',
    ready: 'waiting for a CPU',
    gc: 'stopped by a collection',
    socket: 'waiting for a socket',
    file: 'waiting for a file',
    lock: 'waiting for a lock',
    wait: 'waiting for another thread',
    sleep: 'sleeping',
    idle: 'waiting for work',
    other: 'off the CPU for another reason',
    safepoint: 'stopped by the JVM at a safepoint',
};

/** @type {Record<string, number | undefined>} Each option's bit of enum jr_filter_kind. */
const FILTER_KINDS = {'--from': 1, '--to': 1, '--thread': 2, '-i': 4, '-x': 4, '--min-duration': 8};

/**
 * A command on the same trace, with the given window and those of the page's filters that it takes.
 * If `words` have a --thread or a --jvm, which must be narrower, the page's own are left out.
 * @param {string[]} words
 * @param {{from: number, to: number} | false} window
 */
export function commandFor(words, window = trace.isWindow !== 0 && trace, kinds = ~0) {
    const bounds = window ? ['--from', `${Math.floor(window.from)}ns`, '--to', `${Math.ceil(window.to)}ns`] : [];
    const isKept = (/** @type {string} */ option) =>
        ((FILTER_KINDS[option] ?? 0) & ~kinds) === 0 && !(['--thread', '--jvm'].includes(option) && words.includes(option));
    return formatCommand([...words, ...[...bounds, ...trace.filters].filter((_, at, all) => isKept(all[at - at % 2])), ...trace.inputs]);
}

/** What every view must say: that the page has only a part of the trace, or the trace of the run. */
export const reservations = [
    trace.isWindow !== 0 && `only from ${formatInstant(trace.from)} to ${formatInstant(trace.to)}`,
    trace.filters.length > 0 && `only ${formatCommand(trace.filters)}`,
    (trace.isDamaged !== 0 || trace.jvms.some(({shortfall}) => shortfall !== '')) && 'the trace is incomplete',
].filter(Boolean).join('; ');

/**
 * The options that give a command a row's thread, or with `poolROW` a pool.
 * @param {string} chosen
 */
export function threadWords(chosen) {
    const members = threads.filter(({row, pool}) => chosen === String(row) || chosen === `pool${pool}`);
    if (members.length === 0)
        return [];
    const glob = poolName(members[0]);
    const isGlobExact = members.length > 1 && !trace.filters.includes('--thread') &&
        threads.filter(({name, jvm}) => jvm === members[0].jvm && name.startsWith(glob.slice(0, -1))).length === members.length;
    const jvm = trace.jvms.length > 1 ? ['--jvm', trace.jvms.find(({id}) => id === members[0].jvm)?.label ?? ''] : [];
    return [...jvm, ...(isGlobExact ? [glob] : members.map(({javaId}) => String(javaId))).flatMap((each) => ['--thread', each])];
}
