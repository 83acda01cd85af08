// The first view: what was recorded, what was lost, where the time went, and the slow calls.
import {linkTo} from './address.js';
import {element, fill, swatch} from './dom.js';
import {formatCount, formatCounted, formatShare, formatTime, withoutPackage, withoutPackages} from './format.js';
import {columnTitle, isNumeric, tableCell, tableNamed, textCell, warningLine} from './tables.js';
import {activityMeanings, presentActivities, threadAt, threadTitle, trace} from './trace.js';

const FIRST_SLOW_CALLS = 8;
const EXCERPT_ROWS = 6;
const MOST_JVMS = 4;
/** A method with fewer samples may be there by chance. */
const LEAST_SAMPLES = 5;
/** The activity and the operations that are only a wait for work. */
const IDLE_KINDS = ['idle', 'accept', 'poll'];

/** The summary's counts of what the trace lacks. */
const LOSSES = {
    lost_events: 'events that were lost',
    dropped_calls: 'calls that were too short to keep',
    inferred_exits: 'ends of calls that were inferred',
    throttled_methods: 'methods that were throttled, and so have partial figures',
    skipped_methods: 'selected methods that took no probes',
    repairs: 'stacks that were repaired',
    unmatched_messages: 'messages with only one end',
    unknown_records: 'records that only a later release can read',
};

/** @type {[string, string, string[]][]} The title, the report and its columns. */
const EXCERPTS = [
    ['Queries', 'queries', ['sql', 'route', 'max_per_request', 'total_ns']],
    ['Hot methods, from samples', 'hot', ['method', 'samples', 'self_ns', 'total_ns']],
    ['Waits', 'waits', ['site', 'activity', 'count', 'total_ns']],
    ['Traced methods', 'methods', ['method', 'calls', 'self_ns', 'total_ns']],
    ['Locks', 'locks', ['lock', 'holder', 'count', 'wait_ns']],
    ['Sockets and files', 'io', ['target', 'operation', 'count', 'total_ns']],
    ['Tasks', 'tasks', ['task', 'count', 'queue_ns', 'run_ns']],
];

const summary = Object.fromEntries(tableNamed('summary')?.rows ?? []);

function recordedSection() {
    const jvms = trace.jvms.slice(0, MOST_JVMS).map(({label, version, groups, startedMs}) =>
        element('p', {class: 'faint'}, [
            label,
            version && `Java ${version}`,
            startedMs > 0 && `${new Date(startedMs).toISOString().slice(0, 19).replace('T', ' ')} UTC`,
            groups && `recorded ${groups.replaceAll('+', ', ')}`,
        ].filter(Boolean).join(' · ')));
    const facts = [formatTime(summary.duration_ns), formatCounted(summary.jvms, 'JVM'),
        formatCounted(summary.threads, 'thread'), formatCounted(summary.calls, 'traced call'),
        ...summary.requests > 0 ? [formatCounted(summary.requests, 'request')] : []];
    return element('section', {class: 'wide', 'aria-label': 'Recorded'},
        element('p', {class: 'facts'}, facts.join(' · ')),
        ...jvms,
        ...lossLines());
}

function lossLines() {
    const incomplete = trace.jvms.filter(({shortfall}) => shortfall !== '');
    const counted = Object.entries(LOSSES).filter(([key]) => summary[key] > 0)
        .map(([key, what]) => `${what}: ${formatCount(summary[key])}`);
    const losses = [
        ...incomplete.slice(0, MOST_JVMS).map(({label, shortfall}) =>
            `the trace of ${label} is incomplete: ${shortfall}`),
        incomplete.length > MOST_JVMS && `so are those of ${incomplete.length - MOST_JVMS} more JVMs`,
        trace.isDamaged && 'the trace is damaged: jrastro-check says where',
        counted.join('; '),
        summary.unavailable && `the JVM could not give: ${summary.unavailable}`,
        summary.unmatched_globs && `nothing matched ${summary.unmatched_globs}`,
    ].filter(Boolean);
    return losses.length > 0
        ? losses.map(warningLine) : [element('p', {class: 'faint'}, 'Complete: nothing was lost.')];
}

function timeSection() {
    const idle = trace.activities.indexOf('idle');
    const times = trace.activityTimes;
    const active = presentActivities.filter((i) => i !== idle).sort((a, b) => times[b] - times[a]);
    const total = active.reduce((sum, i) => sum + times[i], 0);
    const parts = active.map((i) => {
        const part = element('span', {title: activityMeanings[trace.activities[i]]});
        part.style.background = `var(--${trace.activities[i]})`;
        part.style.flex = `${1000 * times[i] / total} 0 0`;
        return part;
    });
    /** @type {(i: number, ...children: import('./dom.js').Child[]) => HTMLElement} */
    const entry = (i, ...children) => element('data',
        {value: String(times[i]), title: `${trace.activities[i]}: ${activityMeanings[trace.activities[i]]}`}, ...children);
    const legend = active.map((i) => {
        const name = trace.activities[i];
        return entry(i, swatch(name),
            element('a', {href: linkTo({view: 'flame', activity: name})}, name),
            ` ${formatTime(times[i])} `, element('span', {class: 'faint'}, formatShare(times[i], total)));
    });
    return element('section', {class: 'wide', 'aria-label': 'Time'},
        element('h2', {}, 'Where the threads\' time went'),
        total > 0 && element('div', {class: 'bar'}, ...parts),
        element('div', {class: 'legend'}, ...legend,
            total === 0 && 'No thread was active.',
            times[idle] > 0 && entry(idle, element('span', {class: 'faint'}, `and ${formatTime(times[idle])} idle`))));
}

/**
 * A cause's first step and its last two, in their own words. A line that starts with a space belongs
 * to the step before it.
 * @param {string} share
 * @param {string[]} lines
 */
function causeCell(share, lines) {
    const steps = lines.join('\n').split(/\n(?! )/).map((step) => withoutPackages(step.replace(/\s+/g, ' ')));
    const shown = steps.length > 4 ? [steps[0], `… ${steps.length - 3} more steps …`, ...steps.slice(-2)] : steps;
    return element('td', {class: 'story'}, element('b', {}, share), ' ', shown.join(' '));
}

function slowSection() {
    const areRequests = trace.slowCalls.some(({request}) => request > 0);
    const title = areRequests ? 'Slowest requests' : 'Slowest calls';
    const section = element('section', {class: 'wide', 'aria-label': title}, element('h2', {}, title, areRequests
        ? element('a', {href: linkTo({view: 'reports', report: 'requests'})}, 'whole report')
        : summary.calls > 0 && element('a', {href: linkTo({view: 'reports', report: 'slowest'})}, 'with outer loops and phases')));
    if (trace.slowCalls.length === 0) {
        section.append(summary.calls > 0
            ? element('p', {class: 'faint'}, 'Every long call was a loop that waited for work, or a phase of the run.')
            : element('p', {class: 'faint'}, 'No requests or calls were traced. To follow a method, record with ',
                element('code', {}, '--values \'CLASS::METHOD\''), '.'));
        return section;
    }
    const hasValues = trace.slowCalls.some(({values}) => values !== '');
    const rows = trace.slowCalls.map((call, i) => element('tr', i < FIRST_SLOW_CALLS ? {} : {hidden: ''},
        element('td', {class: 'number', title: String(call.duration)}, `${call.isOpen ? 'over ' : ''}${formatTime(call.duration)}`),
        element('td', {class: 'long', title: trace.labels[call.method]},
            element('a', {href: linkTo({view: 'timeline', call: i + 1})}, areRequests ? trace.labels[call.method] : withoutPackage(trace.labels[call.method]))),
        hasValues && textCell(call.values),
        textCell(threadAt(call.row).name, threadTitle(call.row)),
        ...call.causes.slice(0, 1).map(({duration, lines}) => causeCell(formatShare(duration, call.duration), lines))));
    const more = element('button', {}, `Show all ${rows.length}`);
    more.hidden = rows.length <= FIRST_SLOW_CALLS;
    more.addEventListener('click', () => {
        rows.forEach((row) => row.removeAttribute('hidden'));
        rows[FIRST_SLOW_CALLS].querySelector('a')?.focus();
        more.hidden = true;
    });
    const titles = [areRequests ? 'route' : 'call', ...hasValues ? ['values'] : [], 'thread', 'largest cause'];
    section.append(element('table', {},
        element('thead', {}, element('tr', {}, element('th', {class: 'number'}, 'duration'),
            ...titles.map((title) => element('th', {}, title)))),
        element('tbody', {}, ...rows)), more);
    return section;
}

/**
 * The named columns, and any others that it takes to tell the rows apart.
 * @param {import('./trace.js').Table} table
 * @param {import('./trace.js').Table['rows']} rows
 * @param {string[]} names
 */
function excerptColumns(table, rows, names) {
    const named = names.map((name) => table.columns.findIndex((column) => column.name === name)).filter((i) => i >= 0);
    const texts = named.filter((i) => !isNumeric(table, i));
    const count = (/** @type {number[]} */ columns) => new Set(rows.map((row) => JSON.stringify(columns.map((i) => row[i])))).size;
    for (const [i, {role}] of table.columns.entries()) {
        if (role === 'key' && count([...texts, i]) > count(texts))
            texts.push(i);
    }
    return [...texts, ...named.filter((i) => !texts.includes(i))];
}

/**
 * @param {string} title
 * @param {string} report
 * @param {string[]} names
 */
function excerptSection(title, report, names, className = '', most = EXCERPT_ROWS) {
    const table = tableNamed(report);
    if (table === undefined)
        return false;
    const [kind, samples] = [['activity', 'operation'], ['samples']]
        .map((choices) => table.columns.findIndex(({name}) => choices.includes(name)));
    const rows = table.rows.slice(0, table.leading)
        .filter((row) => !IDLE_KINDS.includes(String(row[kind])) && !(Number(row[samples]) < LEAST_SAMPLES)).slice(0, most);
    const columns = excerptColumns(table, rows, names);
    /** @type {(column: number, shorten: (text: string) => string) => number} */
    const distinct = (column, shorten) => new Set(rows.map((row) => shorten(String(row[column])))).size;
    const shorteners = columns.map((column) => !['route', 'sql', 'target'].includes(table.columns[column].name) &&
        distinct(column, withoutPackage) === distinct(column, String) ? withoutPackage : String);
    const more = table.rowCount - rows.length;
    return rows.length > 0 && element('section', {class: className, 'aria-label': title},
        element('h2', {}, title, element('a', {href: linkTo({view: 'reports', report})},
            more > 0 ? `${formatCount(more)} more in the whole report` : 'whole report')),
        element('table', {},
            element('thead', {}, element('tr', {}, ...columns.map((column) =>
                element('th', isNumeric(table, column) ? {class: 'number'} : {}, columnTitle(table.columns[column].name))))),
            element('tbody', {}, ...rows.map((row) =>
                element('tr', {}, ...columns.map((column, i) => tableCell(row, column, shorteners[i])))))));
}

/** @param {HTMLElement} main */
export function showOverview(main) {
    fill(main, element('div', {class: 'scroll', tabindex: '0'}, element('div', {class: 'overview'},
        recordedSection(),
        excerptSection('Deadlocks', 'deadlocks', ['thread', 'lock', 'holder'], 'wide warning', Infinity),
        excerptSection('Routes', 'routes', ['route', 'count', 'errors', 'p50_ns', 'p99_ns', 'max_ns', 'queue_ns', 'queries'], 'wide'),
        ...summary.requests > 0 ? [slowSection(), timeSection()] : [timeSection(), slowSection()],
        ...EXCERPTS.map(([title, report, names]) => excerptSection(title, report, names)))));
}
