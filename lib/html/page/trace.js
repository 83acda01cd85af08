// The data that lib/html wrote into the page. Times are nanoseconds since the trace began, a `row`
// is a thread's number, counted from 1, and a label is a place in `labels`.
import {formatCommand} from './format.js';

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} nothing What to say when it has no rows.
 * @property {number} rowCount With those that were left out.
 * @property {{name: string, matters: number}[]} columns
 * @property {(string | number | null)[][]} rows The cells, and then a digit for the type of each.
 * @property {string[]} warnings
 *
 * @typedef {object} Layer What the timeline draws; spans.js reads it.
 * @property {number} shortestCall
 * @property {number} shortestPause
 * @property {number} shortestArrow
 * @property {number} resolution Shorter stretches of activity may have been mixed.
 * @property {number[][]} calls
 * @property {number[][]} pauses
 * @property {number[][]} stretches
 * @property {number[]} arrows
 *
 * @typedef {object} Flame The first nodes, which are not listed, are row 0 and the threads' rows.
 * @property {number[]} nodes A parent and a label for each.
 * @property {number[]} times A node, an activity and its self time.
 * @property {number} smallest Frames with less time were left out.
 * @property {number} isFull
 *
 * @typedef {object} SlowCall
 * @property {number} rank
 * @property {number} row
 * @property {number} depth
 * @property {number} start
 * @property {number} duration
 * @property {number} method
 * @property {number} isOpen
 * @property {string} values
 * @property {{duration: number, lines: string[], remedy: string}[]} causes Largest first.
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

/**
 * A command on the same trace, with the page's filters and the given window.
 * @param {string[]} words
 * @param {{from: number, to: number} | false} window
 */
export function commandFor(words, window = trace.isWindow !== 0 && trace) {
    const bounds = window ? ['--from', `${Math.floor(window.from)}ns`, '--to', `${Math.ceil(window.to)}ns`] : [];
    return formatCommand([...words, ...bounds, ...trace.filters, ...trace.inputs]);
}
