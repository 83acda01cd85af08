// The page's frame, and the choice of its view.
import {address, followAddress, linkTo} from './address.js';
import {element, hideTooltip} from './dom.js';
import {FlameView} from './flame.js';
import {showOverview} from './overview.js';
import {showTables} from './tables.js';
import {TimelineView} from './timeline.js';
import {reservations, trace} from './trace.js';

/** @type {TimelineView | undefined} */
let timelineView;
/** @type {FlameView | undefined} */
let flameView;

const mainArea = element('main');
const views = [
    {key: 'overview', title: 'Overview', show: () => showOverview(mainArea)},
    {key: 'timeline', title: 'Timeline', show: () => (timelineView ??= new TimelineView()).show(mainArea)},
    {key: 'flame', title: 'Flame graph', show: () => (flameView ??= new FlameView()).show(mainArea)},
    {key: 'reports', title: 'Reports', show: () => showTables(mainArea)},
].map((view, i) => ({...view, tab: element('a', {href: linkTo({view: view.key}), title: `Key: ${i + 1}`}, view.title)}));

const runName = [...new Set(trace.jvms.map(({mainClass, label}) => mainClass || label))].join(', ') || 'An empty trace';
document.title = `${runName} · JRastro`;
document.body.append(
    element('header', {}, element('h1', {}, runName), element('nav', {'aria-label': 'Views'}, ...views.map(({tab}) => tab)),
        reservations !== '' && element('p', {class: 'warning'}, reservations)),
    mainArea);

/** A view's tab leads back to where that view was left. */
function keepPlace() {
    const present = views.find(({key}) => key === address.get('view'));
    present?.tab.setAttribute('href', `#${address}`);
}

document.addEventListener('keydown', (event) => {
    const search = mainArea.querySelector('input[type=search]');
    if (event.target === search || event.target instanceof window.HTMLSelectElement || event.altKey || event.ctrlKey || event.metaKey)
        return;
    if (event.key === '/' && search instanceof window.HTMLInputElement) {
        event.preventDefault();
        search.focus();
        search.select();
    }
    views[Number(event.key) - 1]?.tab.click();
});

followAddress(keepPlace, () => {
    const chosen = views.find(({key}) => key === address.get('view')) ?? views[0];
    for (const {tab} of views)
        tab.removeAttribute('aria-current');
    chosen.tab.setAttribute('aria-current', 'page');
    hideTooltip();
    chosen.show();
    // The keys would be lost if what had the focus is gone, or is a tab.
    const area = mainArea.querySelector('.board, .scroll');
    if (area instanceof window.HTMLElement && !mainArea.contains(document.activeElement))
        area.focus({preventScroll: true});
});
