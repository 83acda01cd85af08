// Usage: node page.mjs FILE. Prints, in ms, the time to the first picture of the overview and of the
// timeline, and the 95th percentile of the time between frames while zooming in and out.
import {painted, withBrowser} from '../tests/page/browser.mjs';

await withBrowser(async (open) => {
    const figures = [];
    let page;
    for (const view of ['overview', 'timeline&threads=all']) {
        page = await open(`${process.argv[2]}#view=${view}`);
        await painted(page);
        figures.push(await page.evaluate(() => window.performance.now()));
    }
    const frames = await page.getByRole('application').evaluate(async (timeline) => {
        const nextFrame = () => new Promise((done) => window.requestAnimationFrame(done));
        const times = [await nextFrame()];
        for (const key of 'w'.repeat(30) + 's'.repeat(30)) {
            timeline.dispatchEvent(new window.KeyboardEvent('keydown', {key}));
            times.push(await nextFrame());
        }
        return times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
    });
    figures.push(frames[Math.floor(0.95 * frames.length)]);
    console.log(figures.map(Math.round).join(' '));
});
