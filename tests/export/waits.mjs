// Usage: node waits.mjs SEED. Writes a scene whose waits are known, picks a window, and checks each
// wait's length, object, site and waker in every output that shows them.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';

const seed = Number(process.argv[2]);
let state = seed * 7919;
const pick = (choices) => (state = (state * 48271) % 2147483647) % Math.floor(choices);
const run = (command, words, input) => execFileSync(command, words, {encoding: 'utf8', input, stdio: 'pipe'});

// Each waiter has wakers of its own, and each wait its own line, so that a report has a row for it.
const KINDS = [
    {activity: 'lock', state: 'Blocked', object: 'Ledger', hasWaker: true, hasLock: true,
        begin: ({lock, waker}) => `block lock=${lock} holder=${waker}`, end: ({lock}) => `acquire lock=${lock}`,
        act: ({lock, waker, line}) => `- holder_stack lock=${lock} holder=${waker} frame=App::wake:${line}`},
    {activity: 'wait', state: 'Waiting', object: 'Gate', hasWaker: true, hasLock: true,
        begin: ({lock}) => `wait lock=${lock}`, end: () => 'wake',
        act: ({lock, waker, line}) => `${waker} notify lock=${lock} frame=App::wake:${line}`},
    {activity: 'wait', state: 'Parked', object: 'Latch', hasWaker: true,
        begin: () => 'park blocker=Latch', end: () => 'wake',
        act: ({thread, waker, line}) => `${waker} unpark target=${thread} frame=App::wake:${line}`},
    {activity: 'sleep', state: 'Sleeping', object: '', begin: () => 'sleep', end: () => 'wake cause=timeout'},
    {activity: 'file', object: 'ledger.log',
        begin: () => 'io operation=sync duration=open kind=file target=ledger.log', end: () => 'io_end result=done'},
];

const END = 100000;
const waits = [];
const lines = [];
for (const number of [1, 2, 3]) {
    const thread = `waiter-${number}`;
    for (const name of [`left-${number}`, `right-${number}`, thread])
        lines.push([0, `${name} thread_start`]);
    for (let start = 100 + pick(900); start < END - 12000;) {
        const kind = KINDS[pick(KINDS.length)];
        const wait = {
            ...kind, thread, start, end: start + 100 + pick(10000), line: waits.length + 1,
            lock: kind.hasLock ? `${kind.object}@${10 * number + KINDS.indexOf(kind)}` : '',
            waker: kind.hasWaker ? `${pick(2) ? 'left' : 'right'}-${number}` : '',
        };
        if (kind.hasWaker)
            lines.push([kind.state === 'Blocked' ? start + 20 : wait.end, kind.act(wait)]);
        lines.push([start, `${thread} ${kind.begin(wait)}`], [wait.end, `${thread} ${kind.end(wait)}`],
            [start + 10, `${thread} wait_stack frame=App::step:${wait.line};java.lang.Object::wait:1`]);
        waits.push(wait);
        start = wait.end + 1 + pick(900);
    }
}
run(`${process.env.BUILD}/tests/core/scene`, [`run${seed}`], [
    '0 - jvm pid=1 host=host boot=host main_class=App groups=threads+locks+stacks+io',
    ...lines.sort(([a], [b]) => a - b).map((line) => line.join(' ')), `${END} exit\n`].join('\n'));

const from = seed % 4 === 0 ? 0 : pick(END / 2);
const to = seed % 4 === 0 ? END : from + 5000 + pick(END / 3);
const read = (command, ...words) => run(command, [...words, '--from', `${from}ns`, '--to', `${to}ns`, `run${seed}`]);
const shown = waits.filter(({start, end}) => start < to && end > from).map((wait) =>
    ({...wait, site: `App.step:${wait.line}`, left: Math.max(wait.start, from), length: Math.min(wait.end, to) - Math.max(wait.start, from)}));
const states = shown.filter(({state}) => state);
const operations = shown.filter(({state}) => !state);
const arrows = shown.filter(({waker, end}) => waker && end < to);
assert.ok(shown.length > 2);

function agree(output, actual, expected) {
    const sorted = (rows) => rows.map((row) => row.join(' ')).sort();
    assert.deepEqual(sorted(actual), sorted(expected), `${output}, seed ${seed}, from ${from} to ${to}`);
}

// It sums the operations of a site, whatever their targets.
agree('the report',
    JSON.parse(read('jrastro-stat', '--report', 'waits', '--format', 'json'))
        .map((row) => [row.activity, row.object, row.site, row.waker_site, row.total_ns]),
    shown.map((wait) => [wait.activity, wait.state && wait.object, wait.site, wait.waker && `App.wake:${wait.line}`, wait.length]));

agree('folded stacks',
    read('jrastro-export', '--format', 'folded', '--samples', '--activity', 'active').trim().split('\n').map((line) => line.split(' ')),
    [['App.step;java.lang.Object.wait', shown.reduce((sum, {length}) => sum + length, 0)]]);

const spans = read('jrastro-export', '--format', 'csv').trim().split('\n').slice(1).map((line) => line.split(','));
agree('CSV',
    spans.filter((cells) => cells[4] !== 'Running' && cells[7] !== '0').map((cells) => [cells[2], cells[4], cells[6], cells[7], cells[12]]),
    shown.map((wait) => [wait.thread, wait.state ?? wait.object, wait.left, wait.length, wait.lock]));

const events = read('jrastro-dump').trim().split('\n').map((line) => line.split('\t')).map(([time, , thread, , kind, ...fields]) =>
    ({time: Math.round(time * 1e9), thread, event: kind, ...Object.fromEntries(fields.map((field) => field.split('=')))}));
// A thread that is notified is Blocked for no time, as it takes its monitor again.
agree('the dump',
    events.filter(({event, state, thread, time}) => event === 'io' ||
        (event === 'state' && state !== 'Running' && !shown.some((wait) => wait.thread === thread && wait.end === time)))
        .map((event) => [event.thread, event.time, event.lock ?? event.target, event.frame]),
    shown.map((wait) => [wait.thread, wait.left, wait.state ? wait.lock : wait.object, wait.site]));
agree('the dump\'s arrows',
    events.filter(({event}) => event === 'arrow').map((arrow) => [arrow.from, arrow.to, arrow.time + Number(arrow.duration_ns)]),
    arrows.map((wait) => [wait.waker, wait.thread, wait.end]));

const {traceEvents: slices} = JSON.parse(read('jrastro-export', '--format', 'perfetto'));
const threadOf = ({tid}) => slices.find((slice) => slice.name === 'thread_name' && slice.tid === tid).args.name.split(' ')[0];
agree('Perfetto',
    slices.filter(({cat, name, dur}) => dur > 0 && (cat === 'io' || (cat === 'state' && name !== 'Running')))
        .map((slice) => [threadOf(slice), slice.name, Math.round(slice.ts * 1000), Math.round(slice.dur * 1000), slice.args?.lock]),
    shown.map((wait) => [wait.thread, wait.state ?? `sync ${wait.object}`, wait.left, wait.length, wait.lock]));
agree('Perfetto\'s flows',
    slices.filter(({ph}) => ph === 'f').map((end) =>
        [threadOf(slices.find(({ph, id}) => ph === 's' && id === end.id)), threadOf(end), Math.round(end.ts * 1000)]),
    arrows.map((wait) => [wait.waker, wait.thread, wait.end]));

const entities = run('pj_dump', ['-l', '9'], read('jrastro2paje')).replaceAll('"', '').split('\n').map((line) => line.split(', '));
agree('Pajé',
    entities.filter((cells) => cells[0] === 'State' && cells[2] === 'Thread state' && cells[7] !== 'Running' && cells[5] > 0)
        .map((cells) => [cells[1], cells[7], Math.round(cells[3] * 1e9), Math.round(cells[5] * 1e9)]),
    [...states, ...operations].map((wait) => [wait.thread, wait.state ?? 'File', wait.left, wait.length]));
agree('Pajé\'s arrows',
    entities.filter(([kind]) => kind === 'Link').map((cells) => [cells[7], cells[8], Math.round(cells[4] * 1e9)]),
    arrows.map((wait) => [wait.waker, wait.thread, wait.end]));

// The page's own modules read its data. It has each wait whole, whatever the window.
const data = read('jrastro-export', '--format', 'html').match(/id="trace">(.*)<\/script>/)[1];
globalThis.document = {getElementById: () => ({textContent: data})};
const {trace, threadAt} = await import(`${process.cwd()}/page/trace.js`);
const {readSpans} = await import(`${process.cwd()}/page/spans.js`);
agree('the page',
    readSpans().levels.flat(2).filter(({wait}) => wait).map(({row, label, wait}) =>
        [threadAt(row).name, wait.start, wait.end, trace.labels[label], trace.labels[wait.site], threadAt(wait.waker)?.name]),
    shown.map((wait) => [wait.thread, wait.start, wait.end, wait.lock || wait.object, wait.site, wait.waker]));

// A path leaves a wait for its waker, and stays in any other. A later wait could lead it past this one.
for (const wait of shown.filter(({thread, end}) => thread === 'waiter-1' && end < to && end - 21 > from)) {
    const steps = JSON.parse(run('jrastro-explain',
        ['--thread', 'waiter-1', '--format', 'json', '--from', `${from}ns`, '--to', `${wait.end}ns`, `run${seed}`]));
    const step = steps.find(({start_ns: start, duration_ns: length}) => start <= wait.end - 21 && wait.end - 21 < start + length);
    agree('the explanation', [wait.waker ? [step.thread] : [step.thread, step.method, step.detail]],
        [wait.waker ? [wait.waker] : [wait.thread, wait.site, wait.object]]);
}
