package org.jrastro;

/** A named point in a program, made by {@link Provider#probe}. A disabled probe does nothing. */
public final class Probe {
    private final Provider provider;
    private final String name;
    private volatile long handle;

    Probe(Provider provider, String name) {
        this.provider = provider;
        this.name = name;
    }

    private boolean mayRecord() {
        return Recorder.recording != 0 && !provider.disposed;
    }

    private long handle() {
        long known = handle;
        if (known >>> Recorder.RECORDING_SHIFT != Recorder.recording) {
            known = Recorder.define(provider.name, name);
            handle = known;
        }
        return known;
    }

    /**
     * Tells whether this probe records, so that a costly argument need not be built.
     *
     * @return true while the agent records probes and the provider is not disposed of
     */
    public boolean isEnabled() {
        return mayRecord() && Recorder.isLive(handle());
    }

    /** Records an instant. */
    public void fire() {
        fire(null);
    }

    /**
     * Records an instant with a text.
     *
     * @param text null for none; the trace keeps its first 65,535 bytes
     */
    public void fire(String text) {
        if (mayRecord()) {
            Recorder.fireText(handle(), text);
        }
    }

    /**
     * Records an instant with a number.
     *
     * @param value any number
     */
    public void fire(long value) {
        if (mayRecord()) {
            Recorder.fireValue(handle(), value);
        }
    }

    /**
     * Opens a span, which is drawn beside the calling thread.
     *
     * @return the span to close; never null
     */
    public Span span() {
        return mayRecord() ? new Span(Recorder.open(handle())) : Span.NONE;
    }

    /**
     * Sets the variable that has this probe's name.
     *
     * @param value its value from now on
     */
    public void set(double value) {
        if (mayRecord()) {
            Recorder.set(handle(), value);
        }
    }

    /**
     * Starts a message arrow. Call it before the message leaves.
     *
     * @param id what the receiver gives to {@link #receive}
     */
    public void send(long id) {
        if (mayRecord()) {
            Recorder.send(handle(), id);
        }
    }

    /**
     * Ends the arrow of the oldest unreceived message with this provider name, probe name and id,
     * from any JVM of the run.
     *
     * @param id what the sender gave to {@link #send}
     */
    public void receive(long id) {
        if (mayRecord()) {
            Recorder.receive(handle(), id);
        }
    }
}
