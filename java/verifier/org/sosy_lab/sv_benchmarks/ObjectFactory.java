package org.sosy_lab.sv_benchmarks;

/** Builds the result of {@link Verifier#nondetObject}, usually from other inputs. */
public interface ObjectFactory<T> {
    T createObject();
}
