// Usage: node visits.mjs VISIT[+VISIT...] [ARGUMENT...]. Each visit uses run.html as a person would.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {painted, withBrowser} from './browser.mjs';

const VIEWS = ['Overview', 'Timeline', 'Flame graph', 'Reports'];
// The timeline's titles end here, and its first thread lies under the axis and the JVM.
const TITLE_WIDTH = 230;
const FIRST_THREAD_Y = 51;

const run = (command, ...words) => execFileSync(command, words, {encoding: 'utf8', stdio: 'pipe'});
const sees = (scope, text) => scope.getByText(text).first().waitFor();
const region = (page, name) => page.getByRole('region', {name});
const keysOf = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));

async function goTo(page, name, among = 'Views') {
    const link = page.getByRole('navigation', {name: among}).getByRole('link', {name, exact: true});
    await link.click();
    await link.and(page.locator('[aria-current]')).waitFor();
    await painted(page);
}

// Does something, and gives the timeline's window once the address has it.
async function windowAfter(page, action) {
    const before = `${keysOf(page).get('from')} ${keysOf(page).get('to')}`;
    await action();
    await page.waitForURL(({hash}) => {
        const keys = new URLSearchParams(hash.slice(1));
        return `${keys.get('from')} ${keys.get('to')}` !== before;
    });
    const [from, to] = ['from', 'to'].map((key) => Number(keysOf(page).get(key)));
    return {from, to, length: to - from};
}

// The place on the screen of a time in the first thread.
async function placeOf(page, time) {
    await page.waitForURL(/from=/);
    const [from, to] = ['from', 'to'].map((key) => Number(keysOf(page).get(key)));
    const {y, width} = await page.locator('canvas').boundingBox();
    return [TITLE_WIDTH + (width - TITLE_WIDTH) * (time - from) / (to - from), y + FIRST_THREAD_Y];
}

const colourAt = (page, [x, y]) => page.locator('canvas').evaluate((canvas, [left, top]) => {
    const copy = document.createElement('canvas').getContext('2d');
    copy.drawImage(canvas, left | 0, top - canvas.getBoundingClientRect().top | 0, 1, 1, 0, 0, 1, 1);
    return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3).map((part) => part.toString(16).padStart(2, '0')).join('');
}, [x, y]);

// Each cell's exact value, which is its title.
const shownRows = (page) => page.locator('table').evaluate((table) => [...table.rows].map((row, i) =>
    [...row.cells].map((cell) => i === 0 ? cell.textContent : cell.title)));

const gainsOf = async (page) =>
    JSON.parse(run('sh', '-c', `${await region(page, 'Explanation').locator('p code').textContent()} --format json`));

const visits = {
    // Every report, and the time of each activity, equal jrastro-stat's with the same arguments.
    async figures(open, ...selection) {
        const stat = (report) =>
            JSON.parse(run('jrastro-stat', '--report', report, '--format', 'json', '--top', '200',
                ...['jvms', 'skipped'].includes(report) ? selection.slice(-1) : selection));
        const page = await open('run.html');
        const times = {};
        for (const {activity, time_ns: time} of stat('time'))
            times[activity] = (times[activity] ?? 0) + time;
        for (const [activity, time] of Object.entries(times))
            assert.equal(await region(page, 'Time').locator(`data[title^="${activity}:"]`).getAttribute('value'), `${time}`);
        await goTo(page, 'Reports');
        const names = await page.getByRole('navigation', {name: 'Reports'}).getByRole('link').allTextContents();
        assert.ok(['summary', 'methods', 'slowest', 'threads', 'locks'].every((name) => names.includes(name)), names);
        for (const name of names) {
            await goTo(page, name, 'Reports');
            const expected = stat(name).filter((row) => name !== 'waits' || row.activity !== 'idle');
            if (expected.length === 0)
                continue;
            const [titles, ...rows] = await shownRows(page);
            const keys = titles.map((title) => title.replaceAll(' ', '_'));
            assert.deepEqual(rows, expected.map((row) => keys.map((key) => `${row[key] ?? row[`${key}_ns`] ?? ''}`)), name);
        }
    },

    async sorting(open) {
        const page = await open('run.html#view=reports&report=methods');
        const methods = async () => (await shownRows(page)).slice(1).map(([method]) => method);
        await page.getByRole('button', {name: 'total'}).click();
        assert.deepEqual(await methods(), ['Shop.serve', 'Audit.write', 'Shop.parse']);
        await page.keyboard.press('Enter');
        await page.waitForURL(/order=ascending/);
        await page.reload();
        assert.deepEqual(await methods(), ['Shop.parse', 'Audit.write', 'Shop.serve']);
    },

    async mouse(open) {
        const page = await open('run.html#view=timeline');
        const wait = await placeOf(page, 70e6);
        assert.equal(await colourAt(page, wait), 'd0480a');
        await page.mouse.move(...wait);
        await sees(page.getByRole('tooltip'), 'Held by: auditor');
        await page.mouse.click(...wait);
        await sees(region(page, 'Selection'), 'Ledger@1');
        await sees(region(page, 'Selection'), '60.0 ms');
        await page.getByRole('button', {name: 'Go to the holder'}).click();
        await sees(region(page, 'Selection'), 'sleep: sleeping');
        await page.goBack();
        await sees(region(page, 'Selection'), 'lock: waiting for a lock');

        await page.mouse.move(...wait);
        await page.keyboard.down('Control');
        const zoomed = await windowAfter(page, () => page.mouse.wheel(0, -100));
        await page.keyboard.up('Control');
        assert.ok(zoomed.length < 90e6 && Math.abs((await placeOf(page, 70e6))[0] - wait[0]) < 2);
        const dragBy = (y, pixels) => async () => {
            await page.mouse.move(wait[0], y);
            await page.mouse.down();
            await page.mouse.move(wait[0] + pixels, y);
            await page.mouse.up();
        };
        const panned = await windowAfter(page, dragBy(wait[1], 100));
        assert.ok(panned.from < zoomed.from && panned.length === zoomed.length);
        const selected = await windowAfter(page, dragBy(wait[1] - 40, 100));
        assert.ok(selected.length < panned.length / 8);
    },

    async keyboard(open) {
        const page = await open('run.html');
        await goTo(page, 'Timeline');
        await page.waitForURL(/from=/);
        const press = (key) => windowAfter(page, () => page.keyboard.press(key));
        const zoomed = await press('w');
        assert.ok(zoomed.length < 90e6);
        assert.ok((await press('d')).from > zoomed.from);
        assert.equal((await press('0')).length, 100e6);
        await page.keyboard.press('ArrowDown');
        await sees(region(page, 'Selection'), 'lock: waiting for a lock');
        await page.keyboard.press('Enter');
        await sees(region(page, 'Selection'), 'sleep: sleeping');

        await page.keyboard.type('/parse\n');
        await sees(page, '1 of 1');
        await sees(region(page, 'Selection'), 'Shop.parse');
        await page.keyboard.press('Escape');
        assert.equal(await page.getByRole('searchbox').inputValue(), '');
        const fitted = await press('f');
        assert.ok(fitted.from < 11e6 && fitted.to > 15e6 && fitted.length < 5e6);

        const again = await open(`run.html${new URL(page.url()).hash}`);
        await sees(region(again, 'Selection'), 'Shop.parse');
        await Promise.all([painted(page), painted(again)]);
        const picture = (tab) => tab.locator('canvas').evaluate((canvas) => canvas.toDataURL());
        assert.equal(await picture(again), await picture(page));
    },

    async explanation(open) {
        const page = await open('run.html');
        await sees(region(page, 'Slowest calls'), 'arg1=<b>export');
        await region(page, 'Slowest calls').getByRole('link', {name: 'Shop.serve'}).click();
        await sees(region(page, 'Explanation'), 'Shop.serve took 80.0 ms');
        const told = run('jrastro-explain', '--call', 'Shop::serve', 'run').replace(/\s+/g, ' ');
        const lines = await region(page, 'Explanation').locator('dd p').allTextContents();
        assert.ok(lines.join().includes('auditor'));
        for (const line of lines)
            assert.ok(told.includes(line.replace(/\s+/g, ' ')), line);
        assert.ok(await region(page, 'Explanation').locator('.gain').count() > 0);
        assert.equal((await gainsOf(page))[0].measured_ns, 80e6);
        // The path is in this thread before the wait, and in the auditor during it, where this one is faded.
        await painted(page);
        assert.equal(await colourAt(page, await placeOf(page, 19e6)), '0072b2');
        assert.notEqual(await colourAt(page, await placeOf(page, 70e6)), 'd0480a');
    },

    async requests(open) {
        const page = await open('run.html');
        for (const name of ['Routes', 'Slowest requests']) {
            await sees(region(page, name), 'GET /"<b>,=x');
            const {y} = await region(page, name).locator('tbody tr').first().boundingBox();
            assert.ok(y < 600, name);
        }
        await region(page, 'Slowest requests').getByRole('link', {name: 'GET /pay'}).click();
        await sees(region(page, 'Explanation'), 'GET /pay took 70.0 ms');
        await page.keyboard.type('/<b>\n');
        await sees(region(page, 'Selection'), 'Work for GET /"<b>,=x');
        await sees(region(page, 'Explanation'), 'GET /"<b>,=x took 54.0 ms');
        assert.equal((await gainsOf(page))[0].measured_ns, 54e6);
    },

    async flame(open) {
        const page = await open('run.html');
        await goTo(page, 'Flame graph');
        await sees(page, 'all: 155 ms');
        await page.getByRole('checkbox', {name: 'sleep'}).uncheck();
        await sees(page, 'all: 92.0 ms');
        await page.getByRole('combobox', {name: 'Thread'}).selectOption('worker-1');
        await sees(page, 'all: 80.0 ms');
        await page.getByRole('checkbox', {name: 'lock'}).uncheck();
        await sees(page, 'all: 20.0 ms');
        const {y} = await page.locator('canvas').boundingBox();
        await page.mouse.click(20, y + 45);
        await sees(page.getByRole('tooltip'), 'Shop.parse');
        await page.waitForURL(/zoom=/);
        await page.reload();
        await sees(page, 'Shop.parse: 4.00 ms, 20%');
        await page.getByRole('application').press('ArrowUp');
        await sees(page, 'Shop.serve: 20.0 ms');
        await sees(page, 'self: 16.0 ms');
        await page.keyboard.type('/PARSE');
        await sees(page, 'matches: 4.00 ms');
        await page.getByRole('checkbox', {name: 'running'}).uncheck();
        await page.getByRole('checkbox', {name: 'sleep'}).check();
        await sees(page, 'The chosen threads have no traced calls in the ticked activities.');
    },

    // FILE=TEXT...: every view of each file opens, and its overview has the text.
    async everyView(open, ...cases) {
        for (const [i, [file, text]] of cases.map((each) => each.split('=')).entries()) {
            const page = await open(file, i % 2 ? {colorScheme: 'dark', viewport: {width: 2560, height: 1440}} : {});
            await sees(page, text);
            for (const view of VIEWS) {
                await goTo(page, view);
                assert.doesNotMatch(await page.locator('main').innerText(), /NaN|undefined|Infinity/);
                assert.ok(await page.evaluate(() => document.body.scrollWidth <= window.innerWidth), view);
                if (await page.locator('canvas').count() > 0)
                    await page.locator('canvas').click();
            }
            await page.close();
        }
        const lost = await open(`${cases[0].split('=')[0]}#view=timeline&from=x&to=-5&call=99&pick=7.7.7&toggled=?`);
        await painted(lost);
    },

    async markup(open, name) {
        const page = await open('run.html');
        for (const view of VIEWS) {
            await goTo(page, view);
            if (view === 'Timeline')
                await page.keyboard.press('ArrowDown');
            assert.ok((await page.locator('main').textContent()).includes(name), view);
            assert.equal(await page.locator('img').count(), 0);
        }
        const policy = await page.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content');
        assert.match(policy, /^default-src 'none';/);
        assert.doesNotMatch(policy, /unsafe|http|\*/);
    },

    async memory(open) {
        const page = await open('run.html#view=flame');
        const printed = async () => run('sh', '-c', await page.locator('.note code').textContent());
        await page.keyboard.press('ArrowDown');
        await sees(page, 'self: 2 ns · line 3: 6 ns · line 4: 2 ns');
        assert.equal(await printed(), 'App.main 2\nApp.main;App.spin 6\n');
        await page.getByRole('checkbox', {name: 'sleep'}).check();
        await page.getByRole('combobox', {name: 'Stacks'}).selectOption('Allocated bytes');
        await sees(page, 'all: 4.00 KiB');
        assert.equal(await printed(), 'App.main 1024\nApp.main;App.decode 3072\n');
        await page.getByRole('combobox', {name: 'Stacks'}).selectOption('Sampled stacks');
        await sees(page, 'all: 18 ns');
    },

    // Each command of the reports and the flame graph gives what its view shows.
    async commands(open) {
        const page = await open('run.html#view=reports');
        const printed = async () => run('sh', '-c', await page.locator('.note code').textContent()).trim().split('\n');
        for (const name of await page.getByRole('navigation', {name: 'Reports'}).getByRole('link').allTextContents()) {
            await goTo(page, name, 'Reports');
            const shown = await page.locator('tbody tr').count();
            const promised = (await page.locator('.note').textContent()).match(/ of (?:at least )?([\d,]+) rows/)?.[1].replace(',', '') ?? shown;
            const lines = (await printed()).filter((line) => name !== 'waits' || !line.startsWith('idle,'));
            assert.equal(lines.length - 1, Number(promised), name);
        }
        await goTo(page, 'Flame graph');
        for (const change of [
            () => {},
            () => page.getByRole('combobox', {name: 'Thread'}).selectOption({index: 1}),
            () => page.getByRole('combobox', {name: 'Thread'}).selectOption('t1'),
            () => page.getByRole('checkbox', {name: 'lock'}).uncheck(),
        ]) {
            await change();
            await painted(page);
            const total = (await printed()).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
            const [, value, unit] = (await page.getByRole('status').textContent()).match(/^all: ([\d.]+) (\w+)/);
            assert.ok(Math.abs(value * 1000 ** ['ns', 'us', 'ms', 's'].indexOf(unit) / total - 1) < 0.006, `${value} ${unit}, ${total}`);
        }
    },

    // The methods App.m1 to App.m300 have the less time of their own, the more they call.
    async cutTables(open) {
        const page = await open('run.html#view=reports&report=methods');
        await sees(page, 'These are the first 200 of 301 rows');
        await page.getByRole('button', {name: 'total', exact: true}).click();
        await sees(page, /These are the largest \d+ of 301 rows/);
        const [, ...rows] = await shownRows(page);
        const [, ...lines] = run('sh', '-c', await page.locator('.note code').textContent()).split('\n');
        assert.deepEqual(rows.map(([method]) => method), lines.slice(0, rows.length).map((line) => line.split(',')[0]));

        await goTo(page, 'Overview');
        assert.equal(await region(page, 'Deadlocks').locator('tbody tr').count(), 8);
        await sees(region(page, 'Traced methods'), '295 more in the whole report');
        for (const place of ['', '#view=reports&report=deadlocks', '#view=reports&report=methods']) {
            const tab = await open(`run.html${place}`);
            const hidden = await tab.locator('td').evaluateAll((cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth + 1 ||
                (cell.cellIndex < 3 && cell.getBoundingClientRect().right > window.innerWidth)).map((cell) => cell.title));
            assert.deepEqual(hidden, []);
        }
    },

    // Forty workers serve a request each, of which the last took longest.
    async traps(open) {
        const page = await open('run.html');
        await sees(page.getByRole('banner'), 'the trace is incomplete');
        await page.keyboard.press('2');
        await page.waitForURL(/from=/);
        const picture = async () => {
            await painted(page);
            return page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
        };
        const open40 = await picture();
        await page.keyboard.press('p');
        assert.notEqual(await picture(), open40);
        await page.keyboard.press('p');
        assert.equal(await picture(), open40);

        // The first click of two opens the panel over the lowest rows.
        const {x, y, width, height} = await page.locator('canvas').boundingBox();
        const fitted = await windowAfter(page, () => page.mouse.dblclick(x + TITLE_WIDTH + (width - TITLE_WIDTH) * 0.105, y + height - 12));
        assert.ok(fitted.length < 90e6);
        await sees(page, 'Enter: who ended a wait');

        const explained = await open('run.html#view=timeline&call=1&threads=all');
        await sees(region(explained, 'Explanation'), 'order=40');
        await explained.keyboard.type('/order=39\n');
        await sees(region(explained, 'Explanation'), 'order=39');
        await goTo(explained, 'Reports');
        await goTo(explained, 'Timeline');
        await sees(region(explained, 'Explanation'), 'order=39');
        await explained.getByRole('button', {name: 'Close'}).click();
        await region(explained, 'Explanation').waitFor({state: 'detached'});
        await windowAfter(explained, () => explained.keyboard.press('w'));
    },

    async omissions(open) {
        const page = await open('run.html#view=timeline&from=1000000&to=1100000&search=Busy.tick');
        await sees(page, /Left out.*calls under/);
        run('sh', '-c', await page.locator('.note code').textContent());
        await sees(await open('window-1000000-1100000.html#view=timeline&search=Busy.tick'), '1,000 found');
        await page.getByRole('button', {name: 'Whole run'}).click();
        await sees(page, 'Zoom in for a command that shows more');

        const slow = await open('run.html');
        await region(slow, 'Slowest calls').getByRole('link', {name: 'Shop.serve'}).click();
        await slow.getByRole('searchbox').fill('Shop.step');
        await sees(slow, '100 found');
        await slow.getByRole('button', {name: 'Zoom in'}).click();
        await sees(slow, 'This part has every call and activity.');
    },
};

await withBrowser(async (open) => {
    for (const name of process.argv[2].split('+'))
        await visits[name](open, ...process.argv.slice(3));
});
