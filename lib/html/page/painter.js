// Paints the timeline. The work is bounded by the number of pixels, not by that of spans.
import {colour, FONT, methodColour, writeWithin} from './canvas.js';
import {clamp, formatInstant, formatTime, withoutPackage} from './format.js';
import {AXIS_HEIGHT} from './layout.js';
import {firstAfter, rowOf} from './spans.js';
import {threadAt, trace} from './trace.js';

/**
 * @typedef {object} Scene
 * @property {number} from
 * @property {number} to
 * @property {import('./layout.js').Line[]} lines
 * @property {Map<number, import('./layout.js').Line>} threadLines By row.
 * @property {import('./spans.js').Arrow[]} arrows
 * @property {import('./spans.js').Span} [picked]
 * @property {import('./trace.js').SlowCall} [call]
 * @property {Set<number>} [matchingLabels]
 * @property {Set<import('./spans.js').Span>} [matchingCalls] Those whose values match.
 * @property {[number, number]} [dragged] The times that are being selected on the axis.
 */

export const TITLE_WIDTH = 230;
const MOST_ARROWS = 16;
const DARK_ACTIVITIES = ['cpu', 'running', 'lock', 'gc'];
const GREY_ACTIVITIES = ['idle', 'sleep'];

export class Painter {
    /**
     * @param {CanvasRenderingContext2D} context
     * @param {{width: number, height: number, top: number}} board
     * @param {Scene} scene
     */
    constructor(context, {width, height, top}, scene) {
        this.context = context;
        this.width = width;
        this.height = height;
        this.top = top;
        this.scene = scene;
        this.nsPerPixel = (scene.to - scene.from) / Math.max(1, width - TITLE_WIDTH);
    }

    /** @param {number} time */
    xOf(time) {
        return TITLE_WIDTH + (time - this.scene.from) / this.nsPerPixel;
    }

    /** @param {number} time */
    clampedX(time) {
        return clamp(this.xOf(time), TITLE_WIDTH - 4, this.width + 4);
    }

    /** @param {number} x */
    timeAt(x) {
        return this.scene.from + (x - TITLE_WIDTH) * this.nsPerPixel;
    }

    /**
     * @param {string} style
     * @param {[number, number, number, number]} rectangle
     */
    box(style, ...rectangle) {
        this.context.fillStyle = style;
        this.context.fillRect(...rectangle);
    }

    paint() {
        const {lines, call} = this.scene;
        const visible = lines.slice(firstAfter(lines, this.top), firstAfter(lines, this.top + this.height) + 1);
        for (const line of visible) {
            if (line.kind === 'jvm')
                this.box(colour('panel'), 0, line.top - this.top, this.width, line.end - line.top);
            if (line.kind === 'thread')
                this.paintStretches(line.spans, line.top - this.top + 2, line.end - line.top - 3);
            else
                this.paintCalls(line);
            line.miniature.forEach((spans, i, all) => this.paintStretches(spans, line.end - this.top - all.length + i, 1));
        }
        if (call)
            this.paintPath(call);
        else
            this.paintHeaviestArrows();
        this.paintPicked(visible);
        this.paintTitles(visible);
        this.paintAxis();
    }

    /**
     * Each pixel shows the activity at its middle, so that short stretches get no more than their share.
     * @param {import('./spans.js').Span[]} spans
     * @param {number} y
     * @param {number} height
     */
    paintStretches(spans, y, height) {
        for (let x = TITLE_WIDTH; x < this.width;) {
            const span = spans[firstAfter(spans, this.timeAt(x + 0.5))];
            if (span === undefined)
                return;
            const left = Math.max(x, Math.round(this.clampedX(span.start)));
            const right = Math.round(this.clampedX(span.end));
            x = Math.max(right, left + 1);
            if (right <= left)
                continue;
            const name = trace.activities[span.activity];
            const {matchingLabels} = this.scene;
            this.context.globalAlpha = !matchingLabels || matchingLabels.has(span.label) ||
                matchingLabels.has(span.wait?.site ?? 0) ? 1 : 0.3;
            this.box(colour(name), left, y, right - left, height);
            if (span.mix) {
                const part = Math.round(height * span.mix.otherPercent / (span.mix.percent + span.mix.otherPercent));
                this.box(colour(trace.activities[span.mix.other]), left, y + height - part, right - left, part);
            } else if (right - left > 40 && height > 1 && name !== 'idle') {
                const place = withoutPackage(trace.labels[span.wait?.site || span.label]);
                this.context.fillStyle = DARK_ACTIVITIES.includes(name) ? '#fff'
                    : GREY_ACTIVITIES.includes(name) ? colour('text') : '#000';
                writeWithin(this.context, place ? `${name} · ${place}` : name, left + 4, y + height / 2 + 0.5, right - left - 8);
            }
            this.context.globalAlpha = 1;
        }
    }

    /**
     * A call or a pause gets a pixel, however short it is.
     * @param {import('./layout.js').Line} line
     */
    paintCalls({spans, top, end}) {
        const {matchingLabels, from, to} = this.scene;
        const [y, height] = [top - this.top, end - top - 1];
        for (let i = firstAfter(spans, from); i < spans.length && spans[i].start <= to;) {
            const span = spans[i];
            const left = Math.floor(this.clampedX(span.start));
            const right = Math.max(left + 1, Math.floor(this.clampedX(span.end)));
            const label = trace.labels[span.label];
            const isMatch = matchingLabels?.has(span.label) || this.scene.matchingCalls?.has(span);
            const style = span.kind === 'pause' ? colour('gc') : isMatch ? colour('socket') : methodColour(label);
            this.box(style, left, y, right - left - (right - left > 3 ? 1 : 0), height);
            if (right - left > 30) {
                this.context.fillStyle = span.kind === 'pause' ? '#fff' : isMatch ? '#000' : colour('text');
                const x = Math.max(left, TITLE_WIDTH) + 4;
                writeWithin(this.context, span.kind === 'work' ? label : withoutPackage(label) || 'collection', x, y + height / 2 + 0.5, right - x - 4);
            }
            i = Math.max(i + 1, firstAfter(spans, this.timeAt(right)));
        }
    }

    /** @param {number} row */
    middleOf(row) {
        const line = this.scene.threadLines.get(row);
        return line ? (line.top + line.end) / 2 - this.top : NaN;
    }

    /** @param {{start: number, end: number, from: number, to: number}} arrow */
    paintArrow({start, end, from, to}) {
        const {context} = this;
        const [x, y, tipX, tipY] = [this.xOf(start), this.middleOf(from), this.xOf(end), this.middleOf(to)];
        const angle = Math.atan2(tipY - y, tipX - x);
        context.strokeStyle = context.fillStyle = colour('text');
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(tipX, tipY);
        context.stroke();
        context.beginPath();
        context.moveTo(tipX, tipY);
        for (const turn of [-0.4, 0.4])
            context.lineTo(tipX - 8 * Math.cos(angle + turn), tipY - 8 * Math.sin(angle + turn));
        context.fill();
        context.fillRect(x - 1.5, y - 1.5, 3, 3);
    }

    /** Only those that end a wait which is wide enough to see. */
    paintHeaviestArrows() {
        const {arrows, from, to} = this.scene;
        const isInView = (/** @type {number} */ row) => this.middleOf(row) > AXIS_HEIGHT && this.middleOf(row) < this.height;
        let count = 0;
        this.context.globalAlpha = 0.65;
        for (const arrow of arrows) {
            if (count === MOST_ARROWS || arrow.weight < 3 * this.nsPerPixel)
                break;
            if (arrow.end >= from && arrow.end <= to && isInView(arrow.to) && isInView(arrow.from)) {
                this.paintArrow(arrow);
                count++;
            }
        }
        this.context.globalAlpha = 1;
    }

    /**
     * Fades what is off the path, and runs a line along it.
     * @param {import('./trace.js').SlowCall} call
     */
    paintPath({steps, row, depth, start, duration, request}) {
        const {context} = this;
        const faded = new window.Path2D();
        const course = new window.Path2D();
        faded.rect(TITLE_WIDTH, 0, this.width, this.height);
        for (let at = 0; at < steps.length; at += 3) {
            const [left, right] = [this.clampedX(steps[at]), this.clampedX(steps[at] + steps[at + 1])];
            const line = this.scene.threadLines.get(steps[at + 2]);
            if (line === undefined)
                continue;
            const bottom = this.scene.lines.find((next) => next.top > line.top && next.row !== line.row)?.top ?? this.top + this.height;
            faded.rect(left, line.top - this.top, right - left, bottom - line.top);
            course.lineTo(left, line.top - this.top + 1);
            course.lineTo(right, line.top - this.top + 1);
        }
        context.globalAlpha = steps.length > 0 ? 0.6 : 0;
        context.fillStyle = colour('back');
        context.fill(faded, 'evenodd');
        context.globalAlpha = 1;
        // The chosen call or request itself is never faded.
        const own = this.scene.lines.find(({spans}) => spans[0]?.kind === 'call' && spans[0].row === row && spans[0].depth === depth);
        if (own)
            this.paintCalls({...own, spans: own.spans.filter((span) => span.start >= start && span.end <= start + duration)});
        for (const line of this.scene.lines.filter(({spans}) => spans[0]?.kind === 'work' && threadAt(spans[0].row).jvm === threadAt(row).jvm))
            this.paintCalls({...line, spans: line.spans.filter((span) => span.request === request)});
        context.strokeStyle = colour('text');
        context.lineWidth = 2;
        context.stroke(course);
        context.lineWidth = 1;
    }

    /** @param {import('./layout.js').Line[]} visible */
    paintPicked(visible) {
        const {picked} = this.scene;
        const line = picked && visible.find(({spans}) => spans.includes(picked));
        if (!picked || !line)
            return;
        const left = this.clampedX(picked.start);
        this.context.strokeStyle = colour('text');
        this.context.lineWidth = 2;
        this.context.strokeRect(left, line.top - this.top + 1, Math.max(2, this.clampedX(picked.end) - left), line.end - line.top - 2);
        if (picked.wait && rowOf(picked.wait.waker))
            this.paintArrow({start: picked.wait.woken, end: picked.wait.end, from: rowOf(picked.wait.waker), to: picked.row});
        this.context.lineWidth = 1;
    }

    /** @param {import('./layout.js').Line[]} visible */
    paintTitles(visible) {
        const {context} = this;
        this.box(colour('panel'), 0, 0, TITLE_WIDTH, this.height);
        this.box(colour('line'), TITLE_WIDTH - 1, 0, 1, this.height);
        for (const line of visible) {
            const [x, y] = [4 + 8 * line.indent, (line.top + line.end - line.miniature.length) / 2 - this.top + 0.5];
            if (line.kind === 'jvm')
                this.box(colour('line'), 0, line.top - this.top, this.width, 1);
            context.font = line.kind === 'jvm' ? `bold ${FONT}` : FONT;
            context.fillStyle = colour(line.kind === 'pool' || line.kind === 'calls' ? 'faint' : 'text');
            if (line.key)
                context.fillText(line.isOpen ? '▾' : '▸', x, y);
            writeWithin(context, line.title, x + 11, y, (line.kind === 'pool' ? this.width : TITLE_WIDTH) - x - 16, true);
        }
        context.font = FONT;
    }

    paintAxis() {
        const {context, scene: {from, to, dragged}} = this;
        this.box(colour('panel'), 0, 0, this.width, AXIS_HEIGHT);
        this.box(colour('line'), 0, AXIS_HEIGHT - 1, this.width, 1);
        for (let at = 0; at < trace.detailed.length; at += 2) {
            const left = Math.max(TITLE_WIDTH, this.xOf(trace.detailed[at]));
            const right = this.clampedX(trace.detailed[at + 1]);
            if (right > left)
                this.box(colour('link'), left, AXIS_HEIGHT - 3, Math.max(1, right - left), 2);
        }
        const least = Math.max(1, 110 * this.nsPerPixel);
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
        for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
            this.box(colour('faint'), Math.round(this.xOf(time)), 6, 1, AXIS_HEIGHT - 7);
            context.fillText(formatInstant(time, step), this.xOf(time) + 4, AXIS_HEIGHT / 2);
        }
        context.fillStyle = colour('faint');
        context.fillText(`${formatTime(to - from)} in view`, 15, AXIS_HEIGHT / 2);
        if (dragged) {
            context.globalAlpha = 0.25;
            this.box(colour('link'), this.xOf(dragged[0]), 0, (dragged[1] - dragged[0]) / this.nsPerPixel, this.height);
            context.globalAlpha = 1;
        }
    }
}
