// Reads trace-event JSON with Chrome's trace engine, and prints what it made of it:
//   track|start_ns|duration_ns|depth|name
const {analyzeTrace} = await import(`${process.env.TRACE_ENGINE_DIR}/analyze-trace.mjs`);
const {data} = (await analyzeTrace(process.argv[2])).parsedTrace;
const ns = (microseconds) => Math.round(microseconds * 1000);
const trackOf = ({pid, tid}) => data.Meta.threadsInProcess.get(pid).get(tid).args.name;

function print({entry, children}, depth) {
    if (entry.ph === 'X') {
        const fields = [trackOf(entry), ns(entry.ts), ns(entry.dur), depth, entry.name];
        console.log(fields.join('|'));
    }
    children.forEach((child) => print(child, depth + 1));
}

for (const jvm of data.Renderer.processes.values()) {
    for (const track of jvm.threads.values()) {
        track.tree?.roots.forEach((root) => print(root, 0));
    }
}
