package org.jrastro;

/** A stretch of time, opened by {@link Probe#span}. One that stays open ends with the trace. */
public final class Span implements AutoCloseable {
    static final Span NONE = new Span(0);

    private final long handle;

    Span(long handle) {
        this.handle = handle;
    }

    /** Ends the span, from any thread and in any order. Only the first call counts. */
    @Override
    public void close() {
        if (handle != 0 && Recorder.recording != 0) {
            Recorder.close(handle);
        }
    }
}
