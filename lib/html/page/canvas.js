// A canvas that stays in view while its content scrolls, as the timeline and the flame graph need.
import {element, hideTooltip} from './dom.js';

export const FONT = '11px system-ui, sans-serif';

const darkScheme = window.matchMedia('(prefers-color-scheme: dark)');
/** @type {Map<string, string>} */
const colours = new Map();
/** @type {Map<string, string>} */
const methodColours = new Map();

darkScheme.addEventListener('change', () => {
    colours.clear();
    methodColours.clear();
});

/** @param {string} name A variable of page.css. */
export function colour(name) {
    if (!colours.has(name))
        colours.set(name, window.getComputedStyle(document.body).getPropertyValue(`--${name}`));
    return colours.get(name) ?? '';
}

/**
 * Muted, and never blue or orange, so that calls do not look like activities.
 * @param {string} label
 */
export function methodColour(label) {
    if (!methodColours.has(label)) {
        const hash = [...label].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 7);
        const hue = hash % 2 ? 70 + hash % 105 : 250 + hash % 85;
        methodColours.set(label, `hsl(${hue} 32% ${colour('call-lightness')})`);
    }
    return methodColours.get(label) ?? '';
}

/**
 * Writes as much of a text as fits. `keepsEnd` cuts it in the middle, for names that end in a number.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
export function writeWithin(context, text, x, y, width, keepsEnd = false) {
    if (width < 22)
        return;
    const full = context.measureText(text).width;
    const fits = Math.floor(text.length * width / full) - 2;
    const tail = keepsEnd ? Math.ceil(fits / 2) : 0;
    const shown = full <= width ? text : `${text.slice(0, fits - tail)}…${text.slice(text.length - tail)}`;
    context.fillText(shown, x, y, width);
}

export class Board {
    /**
     * @param {string} label For screen readers.
     * @param {(context: CanvasRenderingContext2D) => void} paint
     */
    constructor(label, paint) {
        this.paint = paint;
        this.canvas = element('canvas');
        this.content = element('div', {}, this.canvas);
        this.element = element('div',
            {class: 'board', tabindex: '0', role: 'application', 'aria-label': label}, this.content);
        this.frame = 0;
        new window.ResizeObserver(() => this.redraw()).observe(this.element);
        darkScheme.addEventListener('change', () => this.redraw());
        this.element.addEventListener('scroll', () => this.redraw());
        this.element.addEventListener('pointerleave', hideTooltip);
    }

    get width() {
        return this.element.clientWidth;
    }

    get height() {
        return this.element.clientHeight;
    }

    get top() {
        return this.element.scrollTop;
    }

    /** @param {number} height */
    setContentHeight(height) {
        this.content.style.height = `${height}px`;
        this.redraw();
    }

    /**
     * Scrolls so that a part of the content is in view.
     * @param {number} top
     * @param {number} bottom
     */
    reveal(top, bottom) {
        if (top < this.top || bottom > this.top + this.height)
            this.element.scrollTop = top - Math.max(0, this.height - (bottom - top)) / 3;
    }

    /** However often it is asked for, it paints once a frame. */
    redraw() {
        this.frame ||= window.requestAnimationFrame(() => {
            this.frame = 0;
            const {canvas, width, height} = this;
            const scale = window.devicePixelRatio;
            const context = canvas.getContext('2d', {alpha: false});
            if (context === null || width === 0)
                return;
            if (canvas.width !== Math.round(width * scale) || canvas.height !== Math.round(height * scale)) {
                canvas.width = Math.round(width * scale);
                canvas.height = Math.round(height * scale);
                canvas.style.width = `${width}px`;
                canvas.style.height = `${height}px`;
            }
            context.setTransform(scale, 0, 0, scale, 0, 0);
            context.fillStyle = colour('back');
            context.fillRect(0, 0, width, height);
            context.font = FONT;
            context.textBaseline = 'middle';
            this.paint(context);
        });
    }
}
