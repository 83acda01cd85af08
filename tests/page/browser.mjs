// Opens a page from disk in Chromium, or with BROWSER=firefox in Firefox.
// Any console message, error or request for the network fails.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {createRequire} from 'node:module';
import {pathToFileURL} from 'node:url';

const PATIENCE_MS = 30000;
const isFirefox = process.env.BROWSER === 'firefox';
const {chromium, firefox} = createRequire(import.meta.url)(process.env[isFirefox ? 'FIREFOX_PLAYWRIGHT_DIR' : 'PLAYWRIGHT_DIR']);

const pathOf = (program) => execFileSync('sh', ['-c', `command -v ${program}`], {encoding: 'utf8'}).trim();

// `use` gets a function that opens FILE or FILE#VIEW in a new tab.
export async function withBrowser(use) {
    const browser = await (isFirefox
        ? firefox.launch({executablePath: pathOf('firefox-esr'), channel: 'moz-firefox'})
        : chromium.launch({executablePath: pathOf('chromium'), args: ['--disable-gpu', '--disable-background-networking']}));
    const complaints = [];
    try {
        await use(async (place, options = {}) => {
            const page = await browser.newPage({viewport: {width: 1280, height: 720}, ...options});
            page.setDefaultTimeout(PATIENCE_MS);
            page.on('console', (message) => complaints.push(message.text()));
            page.on('pageerror', (error) => complaints.push(error.stack));
            page.on('dialog', (dialog) => complaints.push(dialog.message()));
            page.on('request', (request) => request.url().startsWith('file:') || complaints.push(request.url()));
            const [file, view] = place.split('#');
            await page.goto(`${pathToFileURL(file)}${view ? `#${view}` : ''}`);
            return page;
        });
    } finally {
        await browser.close();
        assert.deepEqual(complaints, []);
    }
}

// Waits until what was asked for has been painted.
export const painted = (page) => page.evaluate(() => new Promise((done) => {
    window.requestAnimationFrame(() => window.requestAnimationFrame(done));
}));
