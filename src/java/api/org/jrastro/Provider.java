package org.jrastro;

import java.util.Objects;

/** A named family of probes, such as those of one library or service. */
public final class Provider {
    final String name;
    volatile boolean disposed;

    private Provider(String name) {
        this.name = Objects.requireNonNull(name, "name");
    }

    /**
     * Makes a provider. Those with the same name are one in the trace.
     *
     * @param name its name in the trace; not null
     * @return the new provider
     */
    public static Provider create(String name) {
        return new Provider(name);
    }

    /**
     * Makes a probe. Those with the same names are one in the trace, but a probe that is kept in a
     * field records faster than a new one.
     *
     * @param name its name in the trace; not null
     * @return the new probe
     */
    public Probe probe(String name) {
        return new Probe(this, Objects.requireNonNull(name, "name"));
    }

    /** Disables this provider's probes for good. Their open spans can still be closed. */
    public void dispose() {
        disposed = true;
    }
}
