// Vectors, quaternions and symmetric matrices, written once for float, double and lanes.
// The includer defines REAL, the types VEC, QUAT and SYM, the name makers V(), Q() and S(), and the
// operations REAL_OF (from a constant), REAL_SQRT and REAL_MIN.

typedef struct SYM {
    REAL xx, yy, zz, xy, xz, yz;
} SYM;

MATH_INLINE VEC V(add)(VEC a, VEC b)
{
    return (VEC){a.x + b.x, a.y + b.y, a.z + b.z};
}

MATH_INLINE VEC V(sub)(VEC a, VEC b)
{
    return (VEC){a.x - b.x, a.y - b.y, a.z - b.z};
}

MATH_INLINE VEC V(neg)(VEC a)
{
    return (VEC){-a.x, -a.y, -a.z};
}

MATH_INLINE VEC V(scale)(VEC a, REAL s)
{
    return (VEC){a.x * s, a.y * s, a.z * s};
}

/// a + b s
MATH_INLINE VEC V(add_scaled)(VEC a, VEC b, REAL s)
{
    return V(add)(a, V(scale)(b, s));
}

/// a - b s
MATH_INLINE VEC V(sub_scaled)(VEC a, VEC b, REAL s)
{
    return V(sub)(a, V(scale)(b, s));
}

/// Component by component.
MATH_INLINE VEC V(mul)(VEC a, VEC b)
{
    return (VEC){a.x * b.x, a.y * b.y, a.z * b.z};
}

MATH_INLINE REAL V(dot)(VEC a, VEC b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

MATH_INLINE VEC V(cross)(VEC a, VEC b)
{
    return (VEC){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

MATH_INLINE REAL V(length_squared)(VEC a)
{
    return V(dot)(a, a);
}

MATH_INLINE REAL V(length)(VEC a)
{
    return REAL_SQRT(V(dot)(a, a));
}

MATH_INLINE VEC V(normalise)(VEC a)
{
    return V(scale)(a, REAL_OF(1) / V(length)(a));
}

/// The velocity of the point at `arm` from the centre of a body.
MATH_INLINE VEC V(at_arm)(VEC linear, VEC angular, VEC arm)
{
    return V(add)(linear, V(cross)(angular, arm));
}

/// First b, then a.
MATH_INLINE QUAT Q(mul)(QUAT a, QUAT b)
{
    return (QUAT){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                  (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                  (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                  (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

MATH_INLINE QUAT Q(inverse)(QUAT q)
{
    return (QUAT){-q.x, -q.y, -q.z, q.w};
}

MATH_INLINE REAL Q(length_squared)(QUAT q)
{
    return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

MATH_INLINE QUAT Q(normalise)(QUAT q)
{
    const REAL s = REAL_OF(1) / REAL_SQRT(Q(length_squared)(q));
    return (QUAT){q.x * s, q.y * s, q.z * s, q.w * s};
}

MATH_INLINE VEC Q(rotate)(QUAT q, VEC v)
{
    const VEC axis = {q.x, q.y, q.z};
    const VEC half = V(cross)(axis, v);
    const VEC twice = V(add)(half, half);
    return V(add)(V(add_scaled)(v, twice, q.w), V(cross)(axis, twice));
}

MATH_INLINE VEC Q(unrotate)(QUAT q, VEC v)
{
    return Q(rotate)((QUAT){q.x, q.y, q.z, -q.w}, v);
}

/// Where the rotation takes the x, y and z axes.
MATH_INLINE void Q(axes)(QUAT q, VEC axes[3])
{
    const REAL one = REAL_OF(1);
    const VEC twice = {q.x + q.x, q.y + q.y, q.z + q.z};
    const VEC square = V(mul)(twice, (VEC){q.x, q.y, q.z});
    const VEC spin = V(scale)(twice, q.w);
    const REAL xy = twice.x * q.y;
    const REAL xz = twice.x * q.z;
    const REAL yz = twice.y * q.z;
    axes[0] = (VEC){one - (square.y + square.z), xy + spin.z, xz - spin.y};
    axes[1] = (VEC){xy - spin.z, one - (square.x + square.z), yz + spin.x};
    axes[2] = (VEC){xz + spin.y, yz - spin.x, one - (square.x + square.y)};
}

/// The rotation about `turn` by its length, to float precision, for up to 50 radians.
/// Series give sin(a) / a and cos(a) for a sixteenth of the half angle, which is then doubled.
MATH_INLINE QUAT Q(from_turn)(VEC turn)
{
    const REAL one = REAL_OF(1);
    REAL a2 = REAL_MIN(V(length_squared)(turn) * REAL_OF(1.0 / 1024), REAL_OF(2.5));
    REAL sinc = REAL_OF(1.0 / 362880) - a2 * REAL_OF(1.0 / 39916800);
    sinc = REAL_OF(1.0 / 120) - a2 * (REAL_OF(1.0 / 5040) - a2 * sinc);
    sinc = one - a2 * (REAL_OF(1.0 / 6) - a2 * sinc);
    REAL cosine = REAL_OF(1.0 / 40320) - a2 * REAL_OF(1.0 / 3628800);
    cosine = REAL_OF(1.0 / 24) - a2 * (REAL_OF(1.0 / 720) - a2 * cosine);
    cosine = one - a2 * (REAL_OF(0.5) - a2 * cosine);
    for (int doubling = 0; doubling < 4; doubling++) {
        const REAL sine2 = a2 * (sinc * sinc);
        sinc = sinc * cosine;
        cosine = one - (sine2 + sine2);
        a2 = a2 * REAL_OF(4);
    }
    const VEC axis = V(scale)(turn, sinc * REAL_OF(0.5));
    return (QUAT){axis.x, axis.y, axis.z, cosine};
}

MATH_INLINE VEC S(apply)(SYM m, VEC v)
{
    return (VEC){m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
                 m.xz * v.x + m.yz * v.y + m.zz * v.z};
}

MATH_INLINE SYM S(add)(SYM a, SYM b)
{
    return (SYM){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

MATH_INLINE SYM S(scale)(SYM m, REAL s)
{
    return (SYM){m.xx * s, m.yy * s, m.zz * s, m.xy * s, m.xz * s, m.yz * s};
}

/// The matrix that has the values `diagonal` along the axes of `frame`.
MATH_INLINE SYM S(from_principal)(QUAT frame, VEC diagonal)
{
    VEC axes[3];
    Q(axes)(frame, axes);
    const VEC x = {axes[0].x, axes[1].x, axes[2].x};
    const VEC y = {axes[0].y, axes[1].y, axes[2].y};
    const VEC z = {axes[0].z, axes[1].z, axes[2].z};
    const VEC dx = V(mul)(x, diagonal);
    const VEC dy = V(mul)(y, diagonal);
    return (SYM){V(dot)(dx, x), V(dot)(dy, y), V(dot)(V(mul)(z, diagonal), z),
                 V(dot)(dx, y), V(dot)(dx, z), V(dot)(dy, z)};
}

/// The inverse of a positive definite matrix, by elimination: cofactors lose the determinant of one
/// with two small eigenvalues.
MATH_INLINE SYM S(inverse)(SYM m)
{
    const REAL first = REAL_OF(1) / m.xx;
    const REAL xy = m.xy * first;
    const REAL xz = m.xz * first;
    const REAL second = REAL_OF(1) / (m.yy - xy * m.xy);
    const REAL left = m.yz - xy * m.xz;
    const REAL yz = left * second;
    const REAL third = REAL_OF(1) / (m.zz - xz * m.xz - yz * left);
    const REAL corner = xy * yz - xz;
    return (SYM){first + xy * xy * second + corner * corner * third,
                 second + yz * yz * third,
                 third,
                 -(xy * second + corner * yz * third),
                 corner * third,
                 -(yz * third)};
}

/// How the point at `arm` of a body speeds up for each unit of impulse there.
MATH_INLINE SYM S(point_response)(REAL inverse_mass, SYM inverse_inertia, VEC arm)
{
    const SYM i = inverse_inertia;
    const VEC x = V(cross)(arm, (VEC){i.xx, i.xy, i.xz});
    const VEC y = V(cross)(arm, (VEC){i.xy, i.yy, i.yz});
    const VEC z = V(cross)(arm, (VEC){i.xz, i.yz, i.zz});
    return (SYM){inverse_mass + (arm.y * z.x - arm.z * y.x),
                 inverse_mass + (arm.z * x.y - arm.x * z.y),
                 inverse_mass + (arm.x * y.z - arm.y * x.z),
                 arm.z * x.x - arm.x * z.x,
                 arm.x * y.x - arm.y * x.x,
                 arm.x * y.y - arm.y * x.y};
}

#undef REAL
#undef VEC
#undef QUAT
#undef SYM
#undef V
#undef Q
#undef S
#undef REAL_OF
#undef REAL_SQRT
#undef REAL_MIN
