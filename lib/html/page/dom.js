// Builds the page's elements. Text only ever becomes a text node, so no name can become markup.

/** @typedef {Node | string | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        made.setAttribute(name, value);
    fill(made, ...children);
    return made;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren(...children.filter((child) => child !== false));
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function button(text, action, title = '') {
    const made = element('button', title ? {title, 'aria-label': title} : {}, text);
    made.addEventListener('click', action);
    return made;
}

/**
 * @param {Child[]} text
 * @param {(checked: boolean) => void} action
 */
export function checkbox(text, action) {
    const input = element('input', {type: 'checkbox'});
    input.addEventListener('change', () => action(input.checked));
    return {input, label: element('label', {}, input, ' ', ...text)};
}

/**
 * A search box. Esc empties it, and gives the keys back to `area`.
 * @param {HTMLElement} area
 * @param {() => void} search
 */
export function searchBox(area, search) {
    const input = element('input', {type: 'search', placeholder: 'Search (/)', 'aria-label': 'Search'});
    input.addEventListener('input', search);
    input.addEventListener('keydown', (event) => {
        if (event.key === 'Escape') {
            input.value = '';
            search();
            area.focus();
        }
    });
    return input;
}

/** @param {string} activity */
export function swatch(activity) {
    const made = element('span', {class: 'swatch'});
    made.style.background = `var(--${activity})`;
    return made;
}

const tooltip = element('div', {class: 'tooltip', role: 'tooltip', hidden: ''});

/**
 * Shows lines beside the pointer; with none, hides them.
 * @param {{clientX: number, clientY: number}} pointer
 * @param {string[]} lines
 */
export function showTooltip({clientX, clientY}, lines) {
    tooltip.hidden = lines.length === 0;
    if (tooltip.hidden)
        return;
    fill(tooltip, ...lines.map((line, i) => element('p', i > 0 ? {class: 'faint'} : {}, line)));
    document.body.append(tooltip);
    tooltip.style.left = '0';
    const {offsetWidth, offsetHeight} = tooltip;
    const fitsBelow = clientY + 18 + offsetHeight < window.innerHeight;
    tooltip.style.left = `${Math.min(clientX + 12, window.innerWidth - offsetWidth - 4)}px`;
    tooltip.style.top = `${fitsBelow ? clientY + 18 : clientY - offsetHeight - 8}px`;
}

export const hideTooltip = () => showTooltip({clientX: 0, clientY: 0}, []);
