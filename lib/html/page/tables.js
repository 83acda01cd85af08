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
 * A number's exact value is in its title.
 * @param {TableRow} row
 * @param {number} column
 */
export function tableCell(row, column, shorten = (/** @type {string} */ text) => text) {
    const value = row[column] ?? '';
    if (typeof value === 'string')
        return element('td', {title: value}, shorten(value));
    const format = NUMBER_FORMATS[Number(String(row.at(-1))[column])];
    return element('td', {class: 'number', title: String(value)}, format(value));
}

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
    return column < 0 ? table.rows : [...table.rows].sort((first, second) => {
        const [a, b] = [first[column], second[column]];
        if (a === null || b === null)
            return Number(a === null) - Number(b === null);
        return sign * (typeof a === 'number' && typeof b === 'number'
            ? a - b : String(a).localeCompare(String(b), 'en', {numeric: true}));
    });
}

/** @param {Table} table */
function sortableTable(table) {
    const shown = [...table.columns.keys()].filter((i) => table.columns[i].matters);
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
        fill(body, ...sortedRows(table, column, order === 'ascending' ? 1 : -1).map((row) =>
            element('tr', {}, ...shown.map((i) => tableCell(row, i)))));
    }
    showRows();
    return element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body);
}

/** @param {HTMLElement} main */
export function showTables(main) {
    const listed = trace.tables.filter(({rows, warnings}) => rows.length + warnings.length > 0);
    const table = tableNamed(address.get('report') ?? '') ??
        listed.find(({name, rows}) => name !== 'summary' && rows.length > 0) ?? trace.tables[0];
    const links = listed.map(({name}) => element('a',
        {href: linkTo({view: 'reports', report: name}), ...name === table.name && {'aria-current': 'page'}},
        name));
    const isCut = table.rows.length < table.rowCount;
    fill(main,
        element('nav', {'aria-label': 'Reports'}, ...links),
        ...table.warnings.map(warningLine),
        element('div', {class: 'scroll', tabindex: '0'}, table.rows.length > 0
            ? sortableTable(table)
            : table.warnings.length === 0 && element('p', {class: 'toolbar'}, table.nothing)),
        element('p', {class: 'note'},
            isCut ? `These are the first ${table.rows.length} of ${formatCount(table.rowCount)} rows. For all: ` : 'From ',
            element('code', {}, commandFor(['jrastro-stat', '--report', table.name, '--format', 'csv']))));
}
