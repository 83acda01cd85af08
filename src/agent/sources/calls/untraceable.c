#include "agent/sources/calls/untraceable.h"

#include "agent/jvm/jvm.h"
#include "base/glob.h"

#include <string.h>

struct methods {
    const char *class_glob;
    /* Between spaces; NULL for all. */
    const char *names;
};

/*
 * JDK 8 does not mark the methods that its JIT replaces. These are the ones with bytecode in its
 * vmSymbols.hpp, under the names of early updates too. Their overloads are taken with them.
 */
static const struct methods jdk8_intrinsics[] = {
    {"java/lang/Object", " <init> "},
    {"java/lang/Math", " abs sin cos tan atan2 sqrt log log10 pow exp min max addExact "
                       "decrementExact incrementExact multiplyExact negateExact subtractExact "},
    {"java/lang/Boolean", " valueOf booleanValue "},
    {"java/lang/Byte", " valueOf byteValue "},
    {"java/lang/Character", " valueOf charValue reverseBytes "},
    {"java/lang/Short", " valueOf shortValue reverseBytes "},
    {"java/lang/Integer", " valueOf intValue toString reverseBytes bitCount numberOfLeadingZeros "
                          "numberOfTrailingZeros "},
    {"java/lang/Long", " valueOf longValue reverseBytes bitCount numberOfLeadingZeros "
                       "numberOfTrailingZeros "},
    {"java/lang/Float", " valueOf floatValue floatToIntBits "},
    {"java/lang/Double", " valueOf doubleValue doubleToLongBits "},
    {"java/lang/String", " <init> compareTo indexOf equals "},
    {"java/lang/StringBu*er", " <init> append toString "},
    {"java/lang/ref/Reference", " get "},
    {"java/lang/reflect/Method", " invoke "},
    {"java/lang/invoke/MethodHandleImpl", " profileBoolean "},
    {"java/math/BigInteger", " multiplyToLen implSquareToLen implMulAdd implMontgomeryMultiply "
                             "implMontgomerySquare "},
    {"java/nio/Buffer", " checkIndex "},
    {"java/util/Arrays", " copyOf copyOfRange equals "},
    {"sun/misc/Unsafe", " getAndAddInt getAndAddLong getAndSetInt getAndSetLong getAndSetObject "},
    {"sun/nio/cs/ISO_8859_1$Encoder", " encodeISOArray implEncodeISOArray "},
    {"sun/security/provider/SHA*", " implCompress implCompress0 "},
    {"sun/security/provider/DigestBase", " implCompressMultiBlock implCompressMultiBlock0 "},
    {"com/sun/crypto/provider/AESCrypt",
     " encryptBlock decryptBlock implEncryptBlock implDecryptBlock "},
    {"com/sun/crypto/provider/CipherBlockChaining", " encrypt decrypt implEncrypt implDecrypt "},
    {"com/sun/crypto/provider/GHASH", " processBlocks "},
};

/* These run while a carrier changes threads, so a call could start on one and end on another. */
static const struct methods thread_switching[] = {
    {"java/lang/VirtualThread*", NULL},
    {"jdk/internal/vm/Continuation*", NULL},
};

/*
 * To close an Arena, the JVM looks for a thread's access to it in that thread's top ten frames, and
 * relies on no call coming between the check and the access. Probes would push it out of sight.
 */
static const struct methods scoped_access[] = {
    {"jdk/internal/misc/ScopedMemoryAccess*", NULL},
    {"jdk/internal/foreign/MemorySessionImpl", " checkValidStateRaw "},
    {"jdk/internal/misc/Unsafe", " copyMemoryChecks copySwapMemoryChecks setMemoryChecks "
                                 "checkPrimitivePointer checkPrimitiveArray checkNativeAddress "
                                 "checkOffset checkSize is32BitClean "},
};

static bool has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at + 1, word)) != NULL;)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_listed(const struct methods *list, size_t count, const struct jr_method_info *method)
{
    for (size_t i = 0; i < count; i++)
        if (jr_glob_match(list[i].class_glob, method->class_name) &&
            (list[i].names == NULL || has_word(list[i].names, method->name)))
            return true;
    return false;
}

const char *jr_untraceable(const struct jr_class *class, const struct jr_method_info *method)
{
    if (!class->has_jdk_loader)
        return NULL;
    if (method->intrinsic_candidate ||
        (jr_vm.version == 8 && is_listed(jdk8_intrinsics, JR_COUNT(jdk8_intrinsics), method)))
        return "intrinsic: the JIT may replace it";
    if (method->changes_current_thread || method->mount_transition ||
        is_listed(thread_switching, JR_COUNT(thread_switching), method))
        return "it switches virtual threads";
    if (is_listed(scoped_access, JR_COUNT(scoped_access), method))
        return "it guards memory against a closing Arena";
    return NULL;
}
