// The reports, as tables that sort.
import {address, linkTo, remember} from './address.js';
import {button, element, fill} from './dom.js';
import {formatCount, formatInstant, formatSize, formatTime} from './format.js';
import {commandFor, trace} from './trace.js';

/** @typedef {import('./trace.js').Table} Table */
/** @typedef {Table['rows'][number]} TableRow */

// By the number of the cell's type, which is enum jr_cell_type.
const NUMBER_FORMATS = [String, String, String, formatCount, formatTime, formatInstant, formatSize];

/** @param {string} name */
export const tableNamed = (name) => trace.tables.find((table) => table.name === name);

/** @param {string} warning */
export const warningLine = (warning) =>
    element('p', {class: 'warning'}, `${warning.charAt(0).toUpperCase()}${warning.slice(1)}.`);

/**
 * A number's exact value is in its title. Text is never cut, and may wrap after its punctuation.
 * @param {TableRow} row
 * @param {number} column
 */
export function tableCell(row, column, shorten = (/** @type {string} */ text) => text) {
    const value = row[column] ?? '';
    if (typeof value === 'string')
        return textCell(shorten(value), value);
    const format = NUMBER_FORMATS[Number(String(row.at(-1))[column])];
    return element('td', {class: 'number', title: String(value)}, format(value));
}

/** @param {string} text */
export const textCell = (text, title = text) => element('td', {title, class: text.length > 24 ? 'long' : ''},
    ...text.split(/(?<=[./;$(,])(?=\w)/).flatMap((part) => [part, element('wbr')]));

/**
 * @param {Table} table
 * @param {number} column
 */
export const isNumeric = (table, column) => table.rows.some((row) => typeof row[column] === 'number');

/** @param {string} name */
export const columnTitle = (name) => name.replace(/_ns$/, '').replaceAll('_', ' ');

/**
 * What is not known comes last, either way.
 * @param {Table} table
 * @param {number} column
 * @param {number} sign
 */
function sortedRows(table, column, sign) {
    if (column < 0)
        return table.rows.slice(0, table.leading);
    const rows = [...table.rows].sort((first, second) => {
        const [a, b] = [first[column], second[column]];
        if (a === null || b === null)
            return Number(a === null) - Number(b === null);
        return sign * (typeof a === 'number' && typeof b === 'number'
            ? a - b : String(a).localeCompare(String(b), 'en', {numeric: true}));
    });
    return isTrueTop(table, column, sign) ? rows.slice(0, table.topSize) : rows;
}

/**
 * Whether a table that was cut has the first rows of this order.
 * @param {Table} table
 * @param {number} column
 * @param {number} sign
 */
const isTrueTop = (table, column, sign) => table.rows.length < table.rowCount && sign < 0 && table.topSize > 0 &&
    ['headline', 'measure'].includes(table.columns[column].role) && isNumeric(table, column);

/**
 * What tells rows apart comes first, and then the main figures, so that neither needs scrolling.
 * @param {Table} table
 */
function shownColumns({columns}) {
    /** @type {(column: number) => number} */
    const rank = (column) => columns[column].name.endsWith('descriptor') ? 4
        : ['key', 'headline', 'measure', 'detail'].indexOf(columns[column].role);
    return [...columns.keys()].filter((i) => columns[i].matters).sort((a, b) => rank(a) - rank(b));
}

/**
 * Says which of the rows are shown, and gives the command for all of them in that order.
 * @param {Table} table
 * @param {number} count
 * @param {number} column
 * @param {number} sign
 */
function sourceNote(table, count, column, sign) {
    const all = `${table.mayHaveMore ? 'at least ' : ''}${formatCount(table.rowCount)}`;
    const isTop = column >= 0 && isTrueTop(table, column, sign);
    const cut = column < 0 ? `These are the first ${count} of ${all} rows.`
        : isTop ? `These are the largest ${count} of ${all} rows.`
            : `Only the ${count} rows that the page holds are sorted, of ${all}.`;
    return [count < table.rowCount || table.mayHaveMore ? `${cut} For ${table.mayHaveMore ? 'those' : 'all'}: ` : 'From ', element('code', {}, commandFor([
        'jrastro-stat', '--report', table.name, '--format', 'csv', ...isTop ? ['--sort', table.columns[column].name] : [],
        ...table.rowCount > 0 ? ['--top', String(table.rowCount)] : []], undefined, table.filters))];
}

/**
 * @param {Table} table
 * @param {HTMLElement} note
 */
function sortableTable(table, note) {
    const shown = shownColumns(table);
    const body = element('tbody');
    const headings = shown.map((column) => {
        const {name} = table.columns[column];
        const usual = isNumeric(table, column) ? 'descending' : 'ascending';
        const heading = element('th', usual === 'descending' ? {class: 'number'} : {});
        heading.append(button(columnTitle(name), () => {
            const present = heading.getAttribute('aria-sort');
            const reversed = present === 'ascending' ? 'descending' : 'ascending';
            remember({sort: name, order: present ? reversed : usual});
            showRows();
        }));
        return heading;
    });
    function showRows() {
        const column = table.columns.findIndex(({name}) => name === address.get('sort'));
        const order = address.get('order') === 'ascending' ? 'ascending' : 'descending';
        headings.forEach((heading, i) => shown[i] === column
            ? heading.setAttribute('aria-sort', order) : heading.removeAttribute('aria-sort'));
        const sign = order === 'ascending' ? 1 : -1;
        const rows = sortedRows(table, column, sign);
        fill(body, ...rows.map((row) => element('tr', {}, ...shown.map((i) => tableCell(row, i)))));
        fill(note, ...sourceNote(table, rows.length, column, sign));
    }
    showRows();
    return element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body);
}

/** @param {HTMLElement} main */
export function showTables(main) {
    const listed = trace.tables.filter(({rows}) => rows.length > 0);
    const table = tableNamed(address.get('report') ?? '') ?? listed.find(({name}) => name !== 'summary') ?? trace.tables[0];
    /** @type {(each: Table) => HTMLElement} */
    const link = ({name}) => element('a',
        {href: linkTo({view: 'reports', report: name}), ...name === table.name && {'aria-current': 'page'}}, name);
    const empty = trace.tables.filter(({rows}) => rows.length === 0);
    const note = element('p', {class: 'note'});
    fill(main,
        element('nav', {'aria-label': 'Reports'}, ...listed.map(link)),
        empty.length > 0 && element('nav', {'aria-label': 'With no rows', class: 'minor'}, 'No rows:', ...empty.map(link)),
        ...table.warnings.map(warningLine),
        element('div', {class: 'scroll', tabindex: '0'}, table.rows.length > 0
            ? sortableTable(table, note)
            : table.warnings.length === 0 && element('p', {class: 'toolbar'}, table.nothing)),
        note);
}
