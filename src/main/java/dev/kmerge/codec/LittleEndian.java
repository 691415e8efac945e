package dev.kmerge.codec;

import static java.lang.invoke.MethodHandles.byteArrayViewVarHandle;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.VarHandle;

/** Views of a byte array in the order in which Avro writes floating-point numbers. */
final class LittleEndian {
    static final VarHandle WORDS = byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
    static final VarHandle FLOATS = byteArrayViewVarHandle(float[].class, LITTLE_ENDIAN);

    private LittleEndian() {}
}
