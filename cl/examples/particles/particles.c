#include <stdalign.h>

// OpenCL aligns a float4 to 16 bytes. A struct that is laid out otherwise is a build error.
typedef struct {
  alignas(16) float position[4];
  alignas(16) float velocity[4];
  float mass;
  int age;
} Particle;

typedef struct {
  alignas(16) float centre[4];
  float stiffness;
  float drag;
  float dt;
  int steps;
} Trap;

void advance(Particle* particles, Trap trap, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    Particle particle = particles[i];
    const float kick = trap.dt / particle.mass;
    for (int step = 0; step < trap.steps; ++step) {
#pragma omp simd
      for (int axis = 0; axis < 4; ++axis) {
        const float force = trap.stiffness * (trap.centre[axis] - particle.position[axis]) -
                            trap.drag * particle.velocity[axis];
        particle.velocity[axis] += kick * force;
        particle.position[axis] += trap.dt * particle.velocity[axis];
      }
    }
    particle.age += trap.steps;
    particles[i] = particle;
  }
}
