// Vector floating-point arithmetic.
//
// Hardware approximates reciprocals, roots, logarithms, powers and sines to about one unit in the last place. Here they
// are as exact as the host's, so results that use them can differ from a GPU's in their last bit.
#include <numbers>

#include "isa/vector.h"

namespace emulator {
namespace {

template <class T>
T median(T a, T b, T c) {
    if (is_nan(a) || is_nan(b) || is_nan(c)) return minimum(minimum(a, b), c);
    return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

template <class T>
T fraction_of(T x) {
    T below_one = from_bits<T>(to_bits(T(1)) - 1), fraction = x - T(std::floor(Computed<T>(x)));
    return fraction > below_one ? below_one : fraction;
}

template <class T>
T scaled(T x, int exponent) {
    if constexpr (sizeof(T) == 8) return std::ldexp(x, exponent);
    // The product is exact in a double.
    double exact =
        double(Computed<T>(x)) * from_bits<double>(u64(std::clamp(exponent, -400, 400) + Format<double>::bias) << 52);
    if constexpr (sizeof(T) == 2)
        return to_half(exact);
    else
        return exact;
}

// The angle counts in turns. Folding it into the first quarter keeps the zeros exact.
double sine_of_turns(double turns) {
    double angle = turns - std::nearbyint(turns);
    if (std::abs(angle) > 0.25) angle = std::copysign(0.5, angle) - angle;
    return turns == 0 ? turns : std::sin(angle * 2 * std::numbers::pi);
}

double cosine_of_turns(double turns) { return sine_of_turns(0.25 - std::abs(turns - std::nearbyint(turns))); }

template <class T>
void add_basics(OpcodeTable& t, const std::string& type) {
    using C = Computed<T>;
    using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
    add(t, "v_add_" + type, [](T a, T b) { return T(a + b); });
    add(t, "v_mul_" + type, [](T a, T b) { return T(a * b); });
    add(t, "v_min_" + type, [](T a, T b) { return minimum(a, b); });
    add(t, "v_max_" + type, [](T a, T b) { return maximum(a, b); });
    add(t, "v_fma_" + type, [](T a, T b, T c) { return fused_multiply_add(a, b, c); });
    add(t, "v_floor_" + type, [](T a) { return T(std::floor(C(a))); });
    add(t, "v_ceil_" + type, [](T a) { return T(std::ceil(C(a))); });
    add(t, "v_trunc_" + type, [](T a) { return T(std::trunc(C(a))); });
    add(t, "v_rndne_" + type, [](T a) { return T(__builtin_elementwise_roundeven(C(a))); });
    add(t, "v_fract_" + type, [](T a) { return fraction_of(a); });
    add(t, "v_ldexp_" + type, [](T a, Exponent exponent) { return scaled(a, exponent); });
    add(t, "v_frexp_mant_" + type, [](T a) {
        int exponent;
        return T(std::frexp(C(a), &exponent));
    });
    add(t, (sizeof(T) == 2 ? "v_frexp_exp_i16_" : "v_frexp_exp_i32_") + type,
        [](T a) { return Exponent(is_finite(a) && a != 0 ? std::ilogb(C(a)) + 1 : 0); });
}

template <class T>
void add_approximations(OpcodeTable& t, const std::string& type) {
    using C = Computed<T>;
    auto approximate = [&](const char* name, auto function) {
        add(t, name + type, function).flushes_denormals = sizeof(T) == 4;
    };
    approximate("v_rcp_", [](T a) { return T(1 / C(a)); });
    approximate("v_sqrt_", [](T a) { return T(std::sqrt(C(a))); });
    approximate("v_rsq_", [](T a) { return T(C(1 / std::sqrt(double(C(a))))); });
    if constexpr (sizeof(T) < 8) {
        approximate("v_exp_", [](T a) { return T(std::exp2(C(a))); });
        approximate("v_log_", [](T a) { return T(std::log2(C(a))); });
        add(t, "v_sin_" + type, [](T a) { return T(C(sine_of_turns(C(a)))); });
        add(t, "v_cos_" + type, [](T a) { return T(C(cosine_of_turns(C(a)))); });
    }
}

template <class T>
void add_narrow_only(OpcodeTable& t, const std::string& type) {
    constexpr bool is_half = sizeof(T) == 2;
    add(t, "v_sub_" + type, [](T a, T b) { return T(a - b); });
    add(t, "v_subrev_" + type, [](T a, T b) { return T(b - a); });
    add(t, "v_min3_" + type, [](T a, T b, T c) { return minimum(minimum(a, b), c); }).keeps_high_half = is_half;
    add(t, "v_max3_" + type, [](T a, T b, T c) { return maximum(maximum(a, b), c); }).keeps_high_half = is_half;
    add(t, "v_med3_" + type, [](T a, T b, T c) { return median(a, b, c); }).keeps_high_half = is_half;
}

// The listing puts a literal where the formula has it, so these differ from their base only in their encoding.
void add_multiply_add_forms(OpcodeTable& t) {
    t.add("v_fmaak_f32", *t.find("v_fma_f32"));
    t.add("v_fmamk_f32", *t.find("v_fma_f32"));
    t.add("v_fmac_f32", *t.find("v_fma_f32")).accumulates = true;
    t.add("v_fmac_f64", *t.find("v_fma_f64")).accumulates = true;
    Opcode fused = t.add("v_fma_legacy_f16", *t.find("v_fma_f16"));
    t.add("v_fma_f16", fused).keeps_high_half = true;
    Opcode& unfused = add(t, "v_mad_legacy_f16", [](half a, half b, half c) { return half(flushed(half(a * b)) + c); });
    unfused.flushes_denormals = true;
    t.add("v_madak_f16", unfused);
    t.add("v_madmk_f16", unfused);
    t.add("v_mac_f16", unfused).accumulates = true;
    t.add("v_mad_f16", unfused).keeps_high_half = true;
}

}  // namespace

void add_vector_floats(OpcodeTable& t) {
    add_basics<half>(t, "f16");
    add_basics<float>(t, "f32");
    add_basics<double>(t, "f64");
    add_approximations<half>(t, "f16");
    add_approximations<float>(t, "f32");
    add_approximations<double>(t, "f64");
    add_narrow_only<half>(t, "f16");
    add_narrow_only<float>(t, "f32");
    add_multiply_add_forms(t);
    t.add("v_rcp_iflag_f32", *t.find("v_rcp_f32"));
    add(t, "v_mul_legacy_f32", [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; });
}

}  // namespace emulator
