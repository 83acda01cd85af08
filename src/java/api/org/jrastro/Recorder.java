package org.jrastro;

/**
 * The way to the agent, which finds each copy of this class by name, binds its natives, and then
 * sets {@link #recording}. Jars and agents of different releases meet here: change nothing.
 */
final class Recorder {
    /** A handle holds its recording's number above this many bits, and a probe or span below. */
    static final int RECORDING_SHIFT = 40;

    /** Zero for none. After a recording has ended, the first native that is called clears it. */
    static volatile int recording;

    private Recorder() {}

    static native long define(String provider, String probe);

    static native boolean isLive(long probe);

    static native void fireText(long probe, String text);

    static native void fireValue(long probe, long value);

    static native long open(long probe);

    static native void close(long span);

    static native void set(long probe, double value);

    static native void send(long probe, long id);

    static native void receive(long probe, long id);
}
