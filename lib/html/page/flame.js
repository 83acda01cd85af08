// The flame graph, with callers on top. It adds up the stacks of the chosen threads and activities.
import {address, navigate, remember} from './address.js';
import {Board, colour, methodColour, writeWithin} from './canvas.js';
import {button, checkbox, element, fill, searchBox, showTooltip, swatch} from './dom.js';
import {formatShare, formatSize, formatTime, withoutPackage} from './format.js';
import {commandFor, poolName, presentActivities, threadAt, threads, threadTitle, threadWords, trace} from './trace.js';

/**
 * @typedef {object} Frame
 * @property {number} label
 * @property {number} depth
 * @property {Frame | undefined} parent
 * @property {Map<number, Frame>} byLabel
 * @property {Frame[]} children Largest first.
 * @property {number} total
 * @property {number} self
 * @property {Map<number, number>} lines By line, the time in it and in what it calls.
 * @property {number} offset The time that lies to its left.
 */

const FRAME_HEIGHT = 18;
const MOST_LINES = 4;

const SOURCES = [
    {key: 'samples', title: 'Sampled stacks', flame: trace.sampleFlame, options: ['--samples'], format: formatTime},
    {key: 'calls', title: 'Traced calls', flame: trace.callFlame, options: [], format: formatTime},
    {key: 'memory', title: 'Allocated bytes', flame: trace.memoryFlame, options: ['--alloc'], format: formatSize},
].filter(({flame}) => flame.nodes.length > 0);

/** @type {(label: number, parent?: Frame) => Frame} */
const newFrame = (label, parent) =>
    ({label, depth: parent ? parent.depth + 1 : 0, parent, byLabel: new Map(), children: [], total: 0, self: 0,
        lines: new Map(), offset: 0});

/**
 * Returns the frames, each after its parent.
 * @param {import('./trace.js').Flame} flame
 * @param {(row: number) => boolean} wantsRow
 * @param {string[]} activities
 */
function mergeStacks({nodes, times}, wantsRow, activities) {
    const frames = [newFrame(0)];
    const ofNode = [0, ...threads.map(({row}) => row)].map((row) => wantsRow(row) ? frames[0] : undefined);
    for (let at = 0; at < nodes.length; at += 3) {
        const [parent, label] = [ofNode[nodes[at]], nodes[at + 1]];
        if (parent && !parent.byLabel.has(label))
            parent.byLabel.set(label, frames[frames.push(newFrame(label, parent)) - 1]);
        ofNode.push(parent?.byLabel.get(label));
    }
    const totals = ofNode.map(() => 0);
    for (let at = 0; at < times.length; at += 3) {
        const frame = ofNode[times[at]];
        if (frame && activities.includes(trace.activities[times[at + 1]])) {
            frame.self += times[at + 2];
            totals[times[at]] += times[at + 2];
        }
    }
    for (let node = ofNode.length - 1, at = nodes.length - 3; node >= 0; node--, at -= 3) {
        const [frame, line] = [ofNode[node], nodes[at + 2]];
        if (frame === undefined || totals[node] === 0)
            continue;
        frame.total += totals[node];
        if (at >= 0)
            totals[nodes[at]] += totals[node];
        if (at >= 0 && line > 0)
            frame.lines.set(line, (frame.lines.get(line) ?? 0) + totals[node]);
    }
    for (const frame of frames) {
        frame.children = [...frame.byLabel.values()].filter(({total}) => total > 0).sort((a, b) => b.total - a.total);
        let offset = frame.offset;
        for (const child of frame.children) {
            child.offset = offset;
            offset += child.total;
        }
    }
    return frames.filter((frame) => frame.total > 0 || !frame.parent);
}

/** @param {Frame} frame */
const frameName = (frame) => frame.parent ? trace.labels[frame.label] || '[no stack]' : 'all';

/** @type {(frame: Frame) => number[]} */
const labelsDownTo = (frame) => frame.parent ? [...labelsDownTo(frame.parent), frame.label] : [];

/** A large pool has one graph for all its threads. */
function threadOptions() {
    const options = [element('option', {value: ''}, 'All threads')];
    for (const thread of threads) {
        const isInPool = threadAt(thread.row + 1)?.pool === thread.row;
        if (isInPool)
            options.push(element('option', {value: `pool${thread.row}`}, threadTitle(thread.row).replace(thread.name, () => poolName(thread))));
        if (thread.flameRow === thread.row && threadAt(thread.row + 1)?.flameRow !== thread.row)
            options.push(element('option', {value: String(thread.row)}, threadTitle(thread.row)));
    }
    return options;
}

export class FlameView {
    constructor() {
        this.frames = [newFrame(0)];
        this.zoomed = this.current = this.frames[0];
        this.board = new Board('Flame graph', (context) => this.paint(context));
        this.source = element('select', {'aria-label': 'Stacks'},
            ...SOURCES.map(({key, title}) => element('option', {value: key}, title)));
        this.thread = element('select', {'aria-label': 'Thread'}, ...threadOptions());
        this.search = searchBox(this.board.element, () => {
            remember({search: this.search.value});
            this.choose(this.current);
        });
        /** The time of all threads and activities but idleness, if less is chosen. */
        this.whole = 0;
        this.boxes = presentActivities.map((i) => trace.activities[i]).map((name) =>
            ({name, ...checkbox([swatch(name), name], () => this.narrow())}));
        this.legend = element('span', {class: 'legend'}, ...this.boxes.map(({label}) => label));
        this.status = element('p', {class: 'toolbar', role: 'status'});
        this.note = element('p', {class: 'note'});
        this.toolbar = element('div', {class: 'toolbar'}, this.source, this.thread, this.search,
            button('Reset zoom', () => {
                this.zoomTo(this.frames[0]);
                this.board.element.focus();
            }),
            this.legend);
        this.listen();
    }

    get kind() {
        return SOURCES[this.source.selectedIndex];
    }

    listen() {
        const {canvas, element: area} = this.board;
        this.source.addEventListener('change',
            () => navigate({stacks: this.source.value, zoom: undefined}));
        this.thread.addEventListener('change', () => navigate({thread: this.thread.value, zoom: undefined}));
        canvas.addEventListener('pointermove', (event) => {
            const frame = this.frameAt(event);
            showTooltip(event, frame ? [frameName(frame), this.amountOf(frame), ...this.partsOf(frame)] : []);
        });
        canvas.addEventListener('click', (event) => this.zoomTo(this.frameAt(event) ?? this.zoomed));
        area.addEventListener('keydown', (event) => this.takeKey(event));
    }

    narrow() {
        const activity = this.boxes.filter(({input}) => input.checked).map(({name}) => name).join(',');
        navigate({stacks: this.source.value, activity: activity || 'none', zoom: undefined});
    }

    /** @param {HTMLElement} main */
    show(main) {
        if (this.source.options.length === 0) {
            fill(main, element('p', {class: 'toolbar'}, 'The trace has no calls and no sampled stacks here.'));
            return;
        }
        if (this.toolbar.parentNode !== main)
            fill(main, this.toolbar, this.status, this.board.element, this.note);
        this.source.value = address.get('stacks') ?? '';
        this.thread.value = address.get('thread') ?? '';
        for (const select of [this.source, this.thread])
            select.selectedIndex = Math.max(0, select.selectedIndex);
        this.search.value = address.get('search') ?? '';
        // Only long waits have sampled stacks, so those are shown on request.
        const usual = this.source.value === 'samples' ? ['cpu', 'running'] : trace.activities.filter((name) => name !== 'idle');
        this.legend.hidden = this.kind.key === 'memory';
        const activities = this.legend.hidden ? trace.activities : address.get('activity')?.split(',') ?? usual;
        for (const {name, input} of this.boxes)
            input.checked = activities.includes(name);

        const {flame} = this.kind;
        const chosen = this.thread.value;
        this.frames = mergeStacks(flame,
            (row) => chosen === '' || chosen === String(row) || chosen === `pool${threadAt(row)?.pool}`, activities);
        this.whole = flame.times.reduce((sum, time, at) => at % 3 === 2 &&
            (activities.includes('idle') || trace.activities[flame.times[at - 1]] !== 'idle') ? sum + time : sum, 0);
        this.zoomed = (address.get('zoom')?.split('.') ?? [])
            .reduce((frame, label) => frame.children.find((child) => child.label === Number(label)) ?? frame, this.frames[0]);
        this.board.setContentHeight(FRAME_HEIGHT * this.frames.reduce((most, {depth}) => Math.max(most, depth + 2), 0));
        this.choose(this.zoomed);
        this.writeNote(flame, activities.filter((name) => this.boxes.some((box) => box.name === name)));
    }

    /**
     * @param {import('./trace.js').Flame} flame
     * @param {string[]} activities
     */
    writeNote(flame, activities) {
        const gaps = [
            flame.smallest > 0 && `Frames with under ${this.kind.format(flame.smallest)} in a thread count in their callers.`,
            flame.isFull > 0 && 'There were too many stacks, so the later ones count in their callers.',
        ].filter(Boolean).join(' ');
        const {options} = this.kind;
        const hasCommand = this.frames[0].total > 0 && !(options.length > 0 && trace.filters.includes('--min-duration'));
        fill(this.note, 'Click or Enter zooms, Esc zooms out, the arrow keys move, and 1 to 4 change the view. ', gaps,
            hasCommand && (gaps !== '' ? ' For all: ' : 'As text: '),
            hasCommand && element('code', {}, commandFor(['jrastro-export', '--format', 'folded', ...options,
                ...this.legend.hidden ? [] : ['--activity', activities.join(',').replace('running', options.length > 0 ? 'cpu' : '$&')],
                ...threadWords(this.thread.value)])));
    }

    /** @param {Frame} frame */
    amountOf({total, parent}) {
        const chosen = this.frames[0].total;
        const ofAll = `${formatShare(total, this.whole)} of all threads${this.legend.hidden ? '' : ' and activities'}`;
        if (chosen === this.whole)
            return `${this.kind.format(total)}, ${formatShare(total, chosen)}`;
        return parent ? `${this.kind.format(total)}, ${formatShare(total, chosen)} of what is chosen` : `${this.kind.format(total)}, ${ofAll}`;
    }

    /** @param {Frame} frame */
    partsOf({self, lines, parent}) {
        const largest = [...lines].sort((a, b) => b[1] - a[1]).map(([line, time]) => `line ${line}: ${this.kind.format(time)}`);
        return parent ? [`self: ${this.kind.format(self)}`, ...largest.slice(0, MOST_LINES),
            ...largest.length > MOST_LINES ? [`${largest.length - MOST_LINES} more lines`] : []] : [];
    }

    whyBlank() {
        if (!this.boxes.some(({input}) => input.checked))
            return 'No activity is ticked.';
        return `The chosen threads have no ${this.kind.title.toLowerCase()}${this.legend.hidden ? '' : ' in the ticked activities'}.`;
    }

    /** @param {Frame} frame */
    matches(frame) {
        return this.search.value !== '' && frameName(frame).toLowerCase().includes(this.search.value.toLowerCase());
    }

    /** @param {Frame} frame */
    choose(frame) {
        this.current = frame;
        // A match inside another counts once.
        const inside = new Set();
        let matched = 0;
        for (const each of this.frames) {
            if (inside.has(each.parent) || this.matches(each))
                inside.add(each);
            matched += inside.has(each) && !inside.has(each.parent) ? each.total : 0;
        }
        fill(this.status, this.frames[0].total === 0 ? this.whyBlank()
            : [`${frameName(frame)}: ${this.amountOf(frame)}`, ...this.partsOf(frame)].join(' · '),
            this.search.value !== '' && ` · matches: ${this.amountOf({...frame, parent: frame, total: matched})}`);
        this.board.reveal(frame.depth * FRAME_HEIGHT, (frame.depth + 1) * FRAME_HEIGHT);
        this.board.redraw();
    }

    /** @param {Frame} frame */
    zoomTo(frame) {
        this.zoomed = frame;
        remember({zoom: labelsDownTo(frame).join('.')});
        this.choose(frame);
    }

    /** @param {KeyboardEvent} event */
    takeKey(event) {
        const {current} = this;
        const siblings = current.parent?.children ?? [];
        /** @type {Record<string, Frame | undefined>} */
        const moves = {
            ArrowUp: current.parent,
            ArrowDown: current.children[0],
            ArrowLeft: siblings[siblings.indexOf(current) - 1],
            ArrowRight: siblings[siblings.indexOf(current) + 1],
        };
        if (event.altKey || event.ctrlKey || event.metaKey)
            return;
        if (event.key === 'Enter' || event.key === 'Escape')
            this.zoomTo(event.key === 'Enter' ? current : this.frames[0]);
        else if (event.key in moves)
            this.choose(moves[event.key] ?? current);
        else
            return;
        event.preventDefault();
    }

    /** @param {MouseEvent} event */
    frameAt({offsetX, offsetY}) {
        const time = this.zoomed.offset + this.zoomed.total * offsetX / this.board.width;
        const depth = Math.floor((offsetY + this.board.top) / FRAME_HEIGHT);
        return this.frames.find((frame) =>
            frame.depth === depth && frame.offset <= time && time < frame.offset + frame.total);
    }

    /** @param {CanvasRenderingContext2D} context */
    paint(context) {
        const {width, height, top} = this.board;
        const scale = width / this.zoomed.total;
        for (const frame of this.frames) {
            const left = Math.max(0, (frame.offset - this.zoomed.offset) * scale);
            const right = Math.min(width, (frame.offset + frame.total - this.zoomed.offset) * scale);
            const y = frame.depth * FRAME_HEIGHT - top;
            if (!(right - left >= 1) || y < -FRAME_HEIGHT || y > height)
                continue;
            const isMatch = this.matches(frame);
            context.fillStyle = isMatch ? colour('socket') : methodColour(frameName(frame));
            context.fillRect(left, y, Math.max(1, right - left - 1), FRAME_HEIGHT - 1);
            context.fillStyle = isMatch ? '#000' : colour('text');
            const name = right - left > 420 ? frameName(frame) : withoutPackage(frameName(frame));
            writeWithin(context, name, left + 4, y + FRAME_HEIGHT / 2, right - left - 8);
            if (frame === this.current && frame.parent) {
                context.strokeStyle = colour('text');
                context.strokeRect(left + 0.5, y + 0.5, right - left - 2, FRAME_HEIGHT - 2);
            }
        }
    }
}
