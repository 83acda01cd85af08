// The timeline's words: what a span is, why a call was slow, and what the view leaves out.
import {button, element} from './dom.js';
import {formatCounted, formatInstant, formatShare, formatTime} from './format.js';
import {rowOf} from './spans.js';
import {activityMeanings, commandFor, threadTitle, threadWords, trace} from './trace.js';

/** By enum jr_wait_ending, those that have no waker. */
const ENDINGS = ['', 'its timeout', 'an interrupt'];

/** @param {number | string | undefined} thread */
const otherThread = (thread) => typeof thread === 'string' ? thread : thread ? threadTitle(thread) : '';

/**
 * @param {import('./spans.js').Span} span
 * @returns {{title: string, facts: string[][]}}
 */
export function describeSpan({kind, start, end, row, label, activity, mix, wait}) {
    const name = trace.activities[activity];
    const titles = {
        call: trace.labels[label],
        work: `Work for ${trace.labels[label]}`,
        pause: 'Garbage collection',
        stretch: mix ? 'Several short activities' : `${name}: ${activityMeanings[name]}`,
    };
    const facts = [
        ['Duration', `${wait?.isLonger ? 'at least ' : ''}${formatTime(wait ? wait.end - wait.start : end - start)}`],
        ['Start', formatInstant(wait?.start ?? start)],
        ['Thread', kind === 'pause' ? '' : threadTitle(row)],
        ['Mostly', mix ? `${mix.percent}% ${name}, ${mix.otherPercent}% ${trace.activities[mix.other]}` : ''],
        ['On', wait ? trace.labels[label] : ''],
        [wait?.isInferred ? 'Probably at' : 'At', trace.labels[wait?.site ?? 0]],
        [wait?.waker ? 'Held longest by' : 'Held by', wait?.holder === wait?.waker ? '' : otherThread(wait?.holder)],
        [wait?.holder && wait.holder === wait.waker ? 'Held by' : 'Ended by', otherThread(wait?.waker) || (ENDINGS[wait?.ending ?? 0] ?? '')],
        [wait?.isWakerInferred ? 'Which was probably at' : 'Which was at', trace.labels[wait?.wakerSite ?? 0]],
    ];
    return {title: titles[kind], facts: facts.filter(([, value]) => value !== '')};
}

/**
 * @param {import('./spans.js').Span} span
 * @param {() => void} followWaker
 */
export function spanPanel(span, followWaker) {
    const {title, facts} = describeSpan(span);
    const name = trace.activities[span.activity];
    const isUnexplained = span.wait?.ending === 0 && !span.wait.holder && ['lock', 'wait', 'socket'].includes(name);
    return element('section', {'aria-label': 'Selection'},
        element('h2', {}, title, ' ',
            rowOf(span.wait?.holder) + rowOf(span.wait?.waker) > 0 &&
                button(rowOf(span.wait?.holder) ? 'Go to the holder' : 'Go to who ended it', followWaker)),
        element('dl', {}, ...facts.flatMap(([key, value]) => [element('dt', {}, key), element('dd', {}, value)])),
        isUnexplained && element('p', {class: 'faint'}, 'No thread is known to have ended it.'));
}

/**
 * The page lists only some of a method's calls, so a call is chosen by its thread and its time.
 * @param {import('./trace.js').SlowCall} call
 */
function gainsCommand({request, depth, glob, rank, row, start, duration}) {
    const words = ['jrastro-explain', request ? '--request' : '--call', glob, '--gains'];
    if (depth > 0)
        return commandFor([...words, ...threadWords(String(row))], {from: start, to: start + duration});
    return commandFor([...words, '--rank', String(trace.slowCalls.filter((other) => other.glob === glob && other.rank <= rank).length)]);
}

/**
 * @param {import('./trace.js').SlowCall} call
 * @param {() => void} close
 */
export function explanationPanel(call, close) {
    const {method, duration, isOpen, row, values, causes, otherCauses, request, queued} = call;
    /** @type {(time: number) => HTMLElement} */
    const amount = (time) => element('dt', {}, `${formatTime(time)}, ${formatShare(time, duration)}`);
    const remedies = new Set([...causes.map(({remedy}) => remedy), call.doubt].filter(Boolean));
    return element('section', {'aria-label': 'Explanation'},
        element('h2', {}, `${trace.labels[method]} ${isOpen ? 'took at least' : 'took'} ${formatTime(duration)} `,
            values !== '' && element('code', {}, values), ' ', button('Close', close)),
        element('p', {class: 'faint'}, `${request ? 'It began on' : 'On'} ${threadTitle(row)}. The line marks its critical path.`,
            queued > 0 && ` It spent ${formatTime(queued)} in queues.`),
        ...[call.best, call.pair].filter(Boolean).map((sentence) => element('p', {class: 'gain'}, sentence)),
        element('dl', {class: 'causes'},
            ...causes.flatMap((cause) =>
                [amount(cause.duration), element('dd', {}, ...cause.lines.map((line) => element('p', {}, line)),
                    cause.gain !== '' && element('p', {class: 'gain'}, cause.gain))]),
            ...otherCauses > 0 ? [amount(otherCauses), element('dd', {}, 'Smaller causes.')] : []),
        ...[...remedies].map((remedy) => element('p', {class: 'faint'}, remedy)),
        element('p', {class: 'faint'}, 'What would help most: ', element('code', {}, gainsCommand(call))));
}

export const helpLine = () => element('p', {class: 'note'},
    'Zoom: W, S, Ctrl+wheel, drag the axis · Pan: A, D, drag · Select: click, arrows · Enter: who ended a wait · ' +
    'F: fit · 0: whole run · Space: calls · P: pool · Esc: close · 1 to 4: views');

/**
 * @param {{from: number, to: number}} window
 * @returns {import('./dom.js').Child[]}
 */
export function omissionNote(window) {
    const {coarse, detailed, threadsLeftOut} = trace;
    const isDetailed = detailed.some((start, at) => at % 2 === 0 && start <= window.from && window.to <= detailed[at + 1]);
    const omitted = [
        !isDetailed && coarse.shortestCall > 0 && `calls under ${formatTime(coarse.shortestCall)}`,
        !isDetailed && coarse.shortestWork > 0 && `work for requests under ${formatTime(coarse.shortestWork)}`,
        !isDetailed && coarse.resolution > 0 && `the order of activities within ${formatTime(coarse.resolution)}`,
        !isDetailed && coarse.shortestArrow > 0 && `arrows of waits under ${formatTime(coarse.shortestArrow)}`,
        coarse.shortestPause > 0 && `collections under ${formatTime(coarse.shortestPause)}`,
        threadsLeftOut > 0 && formatCounted(threadsLeftOut, 'short-lived thread'),
    ].filter(Boolean);
    if (omitted.length === 0)
        return [isDetailed && 'This part has every call and activity.'];
    const start = `Left out${detailed.length > 0 && !isDetailed ? ', except where the axis is underlined' : ''}: ${omitted.join('; ')}.`;
    // A page of nearly the same window would leave out as much.
    if (window.to - window.from > (trace.to - trace.from) / 2)
        return [`${start} Zoom in for a command that shows more.`];
    return [`${start} For this window: `, element('code', {},
        commandFor(['jrastro-export', '--format', 'html', '-o', `window-${window.from}-${window.to}.html`], window))];
}
