// The timeline: its window, selection and search, and the mouse and keys that change them.
import {address, addressNumber, navigate, remember} from './address.js';
import {Board} from './canvas.js';
import {describeSpan, explanationPanel, helpLine, omissionNote, spanPanel} from './details.js';
import {button, checkbox, element, fill, hideTooltip, searchBox, showTooltip, swatch} from './dom.js';
import {clamp, formatCount} from './format.js';
import {AXIS_HEIGHT, isQuiet, layOut, lineAt} from './layout.js';
import {Painter, TITLE_WIDTH} from './painter.js';
import {mainSpan, readSpans, rowOf, spanNear} from './spans.js';
import {tableNamed} from './tables.js';
import {activityMeanings, presentActivities, threadAt, threads, threadTitle, trace} from './trace.js';

/** @typedef {import('./spans.js').Span} Span */

const NARROWEST_NS = 50;
const ZOOM_STEP = 1.4;
const DOUBLE_CLICK_MS = 450;

/** @param {Span} span */
const spanKey = ({kind, row, depth, start}) => `${kind === 'pause' ? 'gc' : kind === 'work' ? kind : depth}.${row}.${start}`;

/** @param {Span | undefined} span */
const slowCallOf = (span) => trace.slowCalls.find(({row, depth, start, request}) => span?.kind === 'work'
    ? request === span.request && threadAt(row).jvm === threadAt(span.row).jvm
    : span?.kind === 'call' && row === span.row && depth === span.depth && start === span.start);

/**
 * The starts and durations of the calls whose values match, of those that the page has values for.
 * @param {(text: string) => boolean} matches
 */
function callsWithValues(matches) {
    const table = tableNamed('values');
    const [values, start, duration] = ['values', 'start_ns', 'duration_ns']
        .map((name) => table?.columns.findIndex((column) => column.name === name) ?? -1);
    return new Set([
        ...trace.slowCalls.filter((call) => matches(call.values)).map((call) => `${call.start} ${call.duration}`),
        ...(table?.rows ?? []).filter((row) => matches(String(row[values]))).map((row) => `${row[start]} ${row[duration]}`),
    ]);
}

export class TimelineView {
    constructor() {
        this.spans = readSpans();
        /** @type {import('./painter.js').Scene} */
        this.scene = {from: 0, to: 1, lines: [], threadLines: new Map(), arrows: this.spans.arrows};
        /** @type {Set<string>} */
        this.toggled = new Set();
        /** @type {Span[]} */
        this.hits = [];
        /** @type {number | undefined} Where the pointer is, as a part of the width. */
        this.pointerAt = undefined;
        /** @type {{x: number, y: number, isOnAxis: boolean, hasMoved: boolean} | undefined} */
        this.drag = undefined;
        this.lastClick = {time: -Infinity, x: 0, y: 0};

        this.board = new Board('Timeline', (context) => new Painter(context, this.board, this.scene).paint());
        this.search = searchBox(this.board.element, () => {
            remember({search: this.search.value});
            this.find();
        });
        this.hitCount = element('span', {class: 'faint', role: 'status'});
        this.showAll = checkbox(['All threads'], (checked) => {
            remember({threads: checked ? 'all' : undefined});
            this.arrange();
        });
        this.details = element('div', {class: 'details', 'aria-live': 'polite'});
        this.note = element('p', {class: 'note'});
        this.toolbar = element('div', {class: 'toolbar'}, this.search, this.hitCount,
            element('span', {},
                button('+', () => this.zoom(1 / ZOOM_STEP ** 2), 'Zoom in'), ' ',
                button('−', () => this.zoom(ZOOM_STEP ** 2), 'Zoom out'), ' ',
                button('Whole run', () => this.setWindow(trace.from, trace.to))),
            this.showAll.label,
            element('span', {class: 'legend'}, ...presentActivities.map((i) => trace.activities[i])
                .map((name) => element('span', {title: activityMeanings[name]}, swatch(name), name))));
        this.listen();
    }

    listen() {
        const {canvas, element: area} = this.board;
        area.addEventListener('keydown', (event) => this.takeKey(event));
        area.addEventListener('scroll', () => remember({top: Math.round(this.board.top) || undefined}));
        area.addEventListener('wheel', (event) => this.takeWheel(event), {passive: false});
        canvas.addEventListener('pointerdown', (event) => {
            canvas.setPointerCapture(event.pointerId);
            this.drag = {x: event.offsetX, y: event.offsetY, isOnAxis: event.offsetY < AXIS_HEIGHT, hasMoved: false};
        });
        canvas.addEventListener('pointermove', (event) => this.drag ? this.dragTo(event) : this.hover(event));
        canvas.addEventListener('pointerup', (event) => this.release(event));
        canvas.addEventListener('pointercancel', () => (this.drag = undefined));
        canvas.addEventListener('pointerleave', () => (this.pointerAt = undefined));
        // The first click may open the panel over the place of the second.
        document.addEventListener('pointerup', (event) => this.isSecondClick(event) && this.fit(this.scene.picked), true);
        this.search.addEventListener('keydown', (event) => event.key === 'Enter' && this.goToHit(event.shiftKey ? -1 : 1));
        this.toolbar.addEventListener('click', (event) =>
            event.target instanceof window.HTMLButtonElement && event.detail > 0 && area.focus());
    }

    /** @param {PointerEvent} event */
    isSecondClick({timeStamp, clientX, clientY}) {
        const {time, x, y} = this.lastClick;
        return timeStamp - time < DOUBLE_CLICK_MS && Math.hypot(clientX - x, clientY - y) < 4;
    }

    /** @param {HTMLElement} main */
    show(main) {
        if (this.toolbar.parentNode !== main)
            fill(main, this.toolbar, this.board.element, this.note, helpLine(), this.details);
        const {scene} = this;
        const call = scene.call = trace.slowCalls[addressNumber('call', 0) - 1];
        const key = address.get('pick') ?? '';
        scene.picked = this.listOf(key)?.find((span) => spanKey(span) === key);
        this.toggled = new Set(address.get('toggled')?.split('.'));
        this.search.value = address.get('search') ?? '';
        this.showAll.input.checked = address.get('threads') === 'all';
        this.find();
        this.describe();
        this.arrange();
        this.board.element.scrollTop = addressNumber('top', 0);
        if (call && !address.has('from'))
            this.fit({start: call.start, end: call.start + call.duration});
        else
            this.setWindow(addressNumber('from', trace.from), addressNumber('to', trace.to));
        if (scene.picked)
            this.pick(scene.picked, !address.has('top'));
        this.board.element.focus();
    }

    /**
     * The spans of the line that a span's key names.
     * @param {string} key
     * @returns {Span[] | undefined}
     */
    listOf(key) {
        const [level, row] = key.split('.');
        const {pauses, work, levels} = this.spans;
        return level === 'gc' ? pauses.get(Number(row)) : level === 'work' ? work[Number(row)] : levels[Number(row)]?.[Number(level)];
    }

    /** Shows the threads on the chosen call's path, or else those that are not quiet. */
    arrange() {
        const {scene, spans} = this;
        const onPath = scene.call && new Set([scene.call.row, ...scene.call.steps.filter((_, at) => at % 3 === 2)]);
        const picked = scene.picked?.kind === 'pause' ? [] : [scene.picked?.row, rowOf(scene.picked?.wait?.waker), rowOf(scene.picked?.wait?.holder)];
        const showsAll = this.showAll.input.checked || threads.every(({row}) => isQuiet(spans, row));
        scene.lines = layOut(spans,
            (row) => showsAll || picked.includes(row) || (onPath ? onPath.has(row) : !isQuiet(spans, row)), this.toggled);
        scene.threadLines = new Map(scene.lines.filter(({kind}) => kind === 'thread').map((line) => [line.row, line]));
        this.showAll.label.lastChild?.replaceWith(`All ${formatCount(threads.length)} threads`);
        this.board.setContentHeight(scene.lines.at(-1)?.end ?? 0);
    }

    describe() {
        const {call, picked} = this.scene;
        fill(this.details,
            call !== undefined && explanationPanel(call, () => navigate({call: undefined})),
            picked !== undefined && spanPanel(picked, () => this.followWaker()));
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    setWindow(from, to) {
        const whole = Math.max(trace.to - trace.from, NARROWEST_NS);
        const length = clamp(to - from, NARROWEST_NS, whole);
        this.scene.from = Math.round(clamp((from + to - length) / 2, trace.from, trace.from + whole - length));
        this.scene.to = this.scene.from + Math.round(length);
        remember({from: this.scene.from, to: this.scene.to});
        fill(this.note, ...omissionNote(this.scene));
        hideTooltip();
        this.board.redraw();
    }

    /** @param {{start: number, end: number} | undefined} span */
    fit(span) {
        if (span) {
            const margin = (span.end - span.start) / 40;
            this.setWindow(span.start - margin, span.end + margin);
        }
    }

    /**
     * Keeps in place what is under the pointer, or else the selection, or else the middle.
     * @param {number} factor
     */
    zoom(factor) {
        const {from, to, picked} = this.scene;
        const anchor = this.pointerAt !== undefined ? from + this.pointerAt * (to - from)
            : picked ? clamp((picked.start + picked.end) / 2, from, to) : (from + to) / 2;
        const scale = Math.max(factor, NARROWEST_NS / (to - from));
        this.setWindow(anchor - (anchor - from) * scale, anchor + (to - anchor) * scale);
    }

    /** @param {number} ns */
    pan(ns) {
        this.setWindow(this.scene.from + ns, this.scene.to + ns);
    }

    get nsPerPixel() {
        return (this.scene.to - this.scene.from) / (this.board.width - TITLE_WIDTH);
    }

    /** @param {number} x */
    timeAt(x) {
        return this.scene.from + (x - TITLE_WIDTH) * this.nsPerPixel;
    }

    /** @param {string} key */
    toggle(key) {
        if (!this.toggled.delete(key))
            this.toggled.add(key);
        remember({toggled: [...this.toggled].join('.')});
        this.arrange();
    }

    /**
     * Selects a span, and brings it into view.
     * @param {Span | undefined} span
     */
    pick(span, mayPan = true) {
        const {scene} = this;
        const slow = slowCallOf(span);
        if (span && slow && scene.call && slow !== scene.call && span !== scene.picked) {
            navigate({call: slow.rank + 1, pick: spanKey(span), top: undefined});
            return;
        }
        scene.picked = span;
        remember({pick: span && spanKey(span)});
        this.describe();
        this.arrange();
        if (span === undefined)
            return;
        const list = this.listOf(spanKey(span));
        const findLine = () => scene.lines.find(({spans}) => spans === list);
        for (const key of findLine() ? [] : [`j${threadAt(span.row)?.jvm}`, `p${threadAt(span.row)?.pool}`]) {
            if (scene.lines.some((line) => line.key === key && !line.isOpen))
                this.toggle(key);
        }
        if (!findLine())
            this.toggle(`t${span.row}`);
        this.board.reveal((findLine()?.top ?? 0) - AXIS_HEIGHT, findLine()?.end ?? 0);
        if (mayPan && (span.end <= scene.from || span.start >= scene.to))
            this.pan((span.start + span.end - scene.from - scene.to) / 2);
    }

    /** Opens or closes the selection's pool, or else every pool. */
    togglePools() {
        const {picked, lines} = this.scene;
        const keys = lines.filter(({kind}) => kind === 'pool').map(({key}) => key);
        const own = picked && picked.kind !== 'pause' && `p${threadAt(picked.row).pool}`;
        for (const key of own && keys.includes(own) ? [own] : keys)
            this.toggle(key);
    }

    followWaker() {
        const wait = this.scene.picked?.wait;
        const [holder, waker] = [wait?.holder, wait?.waker].map((thread) => rowOf(thread) && this.spans.levels[rowOf(thread)]);
        const cause = wait && (holder ? mainSpan(holder, wait.hold) : waker && spanNear(waker[0], wait.woken - 0.5, Infinity));
        if (cause)
            navigate({pick: spanKey(cause), top: undefined});
    }

    /** Threads come first, and then calls and waits in time order. */
    find() {
        const text = this.search.value.toLowerCase();
        const matches = (/** @type {string} */ name) => name.toLowerCase().includes(text);
        const labels = new Set(text === '' ? [] : [...trace.labels.keys()].filter((i) => matches(trace.labels[i])));
        const named = text === '' ? [] : threads.filter(({name}) => matches(name));
        const valued = text === '' ? new Set() : callsWithValues(matches);
        this.scene.matchingCalls = new Set(valued.size === 0 ? [] : [
            ...this.spans.levels.flat(2).filter(({kind, start, end}) => kind === 'call' && valued.has(`${start} ${end - start}`)),
            ...this.spans.work.flat().filter((span) => matches(slowCallOf(span)?.values ?? '')),
        ]);
        this.hits = [
            ...named.flatMap(({row}) => this.spans.levels[row][0].slice(0, 1)),
            ...(labels.size + valued.size > 0 ? [...this.spans.levels.flat(2), ...this.spans.work.flat()] : [])
                .filter((span) => labels.has(span.label) || labels.has(span.wait?.site ?? 0) || this.scene.matchingCalls?.has(span))
                .sort((a, b) => a.start - b.start),
        ];
        this.scene.matchingLabels = labels.size > 0 ? labels : undefined;
        fill(this.hitCount, text !== '' && `${formatCount(this.hits.length)} found`);
        this.board.redraw();
    }

    /** @param {number} step */
    goToHit(step) {
        const {hits} = this;
        const present = hits.findIndex((hit) => hit === this.scene.picked);
        const place = (Math.max(present, step < 0 ? 0 : -1) + step + hits.length) % hits.length;
        if (hits.length === 0)
            return;
        const {start, end} = hits[place];
        this.pick(hits[place]);
        if (end - start < 4 * this.nsPerPixel)
            this.setWindow(start - 10 * (end - start), end + 10 * (end - start));
        fill(this.hitCount, `${formatCount(place + 1)} of ${formatCount(hits.length)}`);
    }

    /**
     * Moves the selection along its line, or to another line.
     * @param {number} along
     * @param {number} across
     */
    move(along, across) {
        const {lines, picked, from, to} = this.scene;
        const filled = lines.filter(({spans}) => spans.length > 0);
        const place = picked ? filled.findIndex(({spans}) => spans.includes(picked)) : -1;
        const time = picked ? (Math.max(picked.start, from) + Math.min(picked.end, to)) / 2 : (from + to) / 2;
        const line = place < 0 ? filled.find(({row, top}) => row > 0 && top >= this.board.top) : filled[place + across];
        if (line === undefined)
            return;
        const next = picked && place >= 0 && along !== 0
            ? line.spans[line.spans.indexOf(picked) + along] : spanNear(line.spans, time, Infinity);
        this.pick(next ?? picked);
    }

    /** @param {KeyboardEvent} event */
    takeKey(event) {
        const {from, to, picked} = this.scene;
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {
            'w': () => this.zoom(1 / ZOOM_STEP),
            '+': () => this.zoom(1 / ZOOM_STEP),
            's': () => this.zoom(ZOOM_STEP),
            '-': () => this.zoom(ZOOM_STEP),
            'a': () => this.pan((from - to) / 8),
            'd': () => this.pan((to - from) / 8),
            'f': () => this.fit(picked),
            '0': () => this.setWindow(trace.from, trace.to),
            'arrowleft': () => this.move(-1, 0),
            'arrowright': () => this.move(1, 0),
            'arrowup': () => this.move(0, -1),
            'arrowdown': () => this.move(0, 1),
            'enter': () => this.followWaker(),
            ' ': () => picked && picked.kind !== 'pause' && this.toggle(`t${picked.row}`),
            'p': () => this.togglePools(),
            'escape': () => picked || !this.scene.call ? this.pick(undefined) : navigate({call: undefined}),
        };
        const action = actions[event.key.toLowerCase()];
        if (action && !event.altKey && !event.ctrlKey && !event.metaKey) {
            event.preventDefault();
            action();
        }
    }

    /**
     * A pinch comes as a wheel with Ctrl. A plain wheel scrolls.
     * @param {WheelEvent} event
     */
    takeWheel(event) {
        if (event.ctrlKey || event.metaKey)
            this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 150));
        else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
            this.pan((event.deltaX || event.deltaY) * this.nsPerPixel);
        else
            return;
        event.preventDefault();
    }

    /** @param {MouseEvent} event */
    targetOf({offsetX, offsetY}) {
        const line = offsetY < AXIS_HEIGHT ? undefined : lineAt(this.scene.lines, offsetY + this.board.top);
        const isTitle = offsetX < TITLE_WIDTH || line?.kind === 'pool';
        return {line, isTitle, span: line && !isTitle ? spanNear(line.spans, this.timeAt(offsetX), 2 * this.nsPerPixel) : undefined};
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const {line, isTitle, span} = this.targetOf(event);
        this.pointerAt = clamp((event.offsetX - TITLE_WIDTH) / (this.board.width - TITLE_WIDTH), 0, 1);
        this.board.canvas.style.cursor = span || (isTitle && line?.key) ? 'pointer' : '';
        if (span) {
            const {title, facts} = describeSpan(span);
            showTooltip(event, [title, ...facts.map(([key, value]) => `${key}: ${value}`)]);
        } else {
            showTooltip(event, isTitle && line?.row ? [threadTitle(line.row), `Thread id: ${threadAt(line.row).javaId}`] : []);
        }
    }

    /** @param {PointerEvent} event */
    dragTo({offsetX, offsetY}) {
        const {drag} = this;
        if (!drag || (!drag.hasMoved && Math.hypot(offsetX - drag.x, offsetY - drag.y) < 4))
            return;
        drag.hasMoved = true;
        if (drag.isOnAxis) {
            this.scene.dragged = [this.timeAt(Math.min(drag.x, offsetX)), this.timeAt(Math.max(drag.x, offsetX))];
            this.board.redraw();
            return;
        }
        this.pan((drag.x - offsetX) * this.nsPerPixel);
        this.board.element.scrollTop += drag.y - offsetY;
        [drag.x, drag.y] = [offsetX, offsetY];
    }

    /** @param {PointerEvent} event */
    release(event) {
        const {dragged} = this.scene;
        const {line, isTitle, span} = this.targetOf(event);
        const isClick = this.drag?.hasMoved === false && !this.isSecondClick(event);
        this.drag = this.scene.dragged = undefined;
        const slow = slowCallOf(span);
        if (isClick && span) {
            this.lastClick = {time: event.timeStamp, x: event.clientX, y: event.clientY};
            this.details.classList.add('opening');
            window.setTimeout(() => this.details.classList.remove('opening'), DOUBLE_CLICK_MS);
        }
        if (dragged)
            this.setWindow(...dragged);
        else if (isClick && isTitle && line?.key)
            this.toggle(line.key);
        else if (isClick && span && slow && slow !== this.scene.call)
            navigate({call: slow.rank + 1, pick: spanKey(span), top: undefined});
        else if (isClick && !isTitle)
            this.pick(span);
    }
}
