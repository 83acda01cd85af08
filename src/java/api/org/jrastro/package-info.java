/**
 * Application probes: events of a program's own, in its JRastro trace.
 *
 * <pre>{@code
 * Provider shop = Provider.create("shop");
 * Probe checkout = shop.probe("checkout");
 * try (Span span = checkout.span()) {
 *     checkout.fire(total);
 * }
 * }</pre>
 *
 * <p>Without the JRastro agent every call does nothing. All classes are safe for many threads.
 */
package org.jrastro;
