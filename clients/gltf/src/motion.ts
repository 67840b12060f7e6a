// A node's motion: its mass, its inertia and its first velocities.
import type { Field, Warn } from "./field";
import * as m from "./math";
import type { Node } from "./nodes";
import { type Motion, unlessZero } from "./scene";

/** Stands for an infinite moment where no lock can, as a multiple of the largest finite one. */
const HUGE_MOMENT = 1e4;

/** In glTF a mass or a moment of 0 is an infinite one. */
export function readMotion(node: Node, warn: Warn): Motion {
    const source = node.physics.get("motion");
    if (!source.present) return { motion: "static" };
    const { frame } = node;
    const toWorld = (key: string, signs: m.Vec3) =>
        unlessZero(m.apply(frame.basis, m.times(source.get(key).vector(m.ZERO), signs)));
    const velocities = {
        velocity: toWorld("linearVelocity", node.signs),
        angular_velocity: toWorld("angularVelocity", node.turnSigns),
    };
    const centre = source.get("centerOfMass");
    const mass = source.get("mass").present ? source.get("mass").nonNegative() : undefined;
    const canTurn = source
        .get("inertiaDiagonal")
        .list()
        .some((moment) => moment.nonNegative() > 0);
    if (source.get("isKinematic").flag() || (mass === 0 && !canTurn)) {
        return { motion: "kinematic", ...velocities };
    }

    const { inertia, angular } = readInertia(source, node, warn);
    const linear = mass === 0 ? "xyz" : undefined;
    if ((linear && velocities.velocity) ?? (angular === "xyz" && velocities.angular_velocity)) {
        warn(
            "an infinite mass or inertia becomes a lock, which stops the velocity that it starts with",
        );
    }
    return {
        motion: "dynamic",
        ...velocities,
        mass: mass === 0 ? undefined : mass,
        centre_of_mass: centre.present
            ? m.place(m.within(frame, node.world), centre.vector(m.ZERO))
            : undefined,
        inertia,
        gravity_scale: source.get("gravityFactor").optionalNumber(),
        locks: (linear ?? angular) ? { linear, angular } : undefined,
    };
}

/** The tensor, and the world's axes to lock. */
function readInertia(
    source: Field,
    node: Node,
    warn: Warn,
): { inertia?: number[]; angular?: string } {
    if (!source.get("inertiaDiagonal").present) return {};
    const given = source.get("inertiaDiagonal").vector(m.ZERO);
    const largest = Math.max(...given);
    if (largest === 0) return { angular: "xyz" };

    const turn = m.toMatrix(source.get("inertiaOrientation").rotation());
    const axes = m.perAxis((i) => m.times(turn[i], node.signs));
    const inWorld = m.multiply(node.frame.basis, axes);
    const infinite = m.AXES.filter((i) => given[i] === 0);
    // Locks are about the world's axes, so those must span the same turns as the infinite moments.
    const locked = m.AXES.filter(
        (w) => Math.hypot(...infinite.map((i) => inWorld[i][w])) > 1 - m.ROUNDING,
    );
    const canLock = locked.length === infinite.length;
    if (!canLock)
        warn("an infinite moment of inertia about a slanted axis is made only very large");

    const moments = m.perAxis((i) => given[i] || largest * (canLock ? 1 : HUGE_MOMENT));
    const tensor = m.multiply(m.scaleColumns(axes, moments), m.transpose(axes));
    return {
        inertia: source.get("inertiaOrientation").present ? tensor.flat() : moments,
        angular: (canLock && locked.map((w) => "xyz"[w]).join("")) || undefined,
    };
}
