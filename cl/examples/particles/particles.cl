typedef struct {
  float4 position;
  float4 velocity;
  float mass;
  int age;
} Particle;

typedef struct {
  float4 centre;
  float stiffness;
  float drag;
  float dt;
  int steps;
} Trap;

// Moves each particle on a damped spring that pulls it to the trap's centre.
__kernel void advance(__global Particle* particles, Trap trap, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  Particle particle = particles[i];
  const float kick = trap.dt / particle.mass;
  for (int step = 0; step < trap.steps; ++step) {
    const float4 force =
        trap.stiffness * (trap.centre - particle.position) - trap.drag * particle.velocity;
    particle.velocity += kick * force;
    particle.position += trap.dt * particle.velocity;
  }
  particle.age += trap.steps;
  particles[i] = particle;
}
