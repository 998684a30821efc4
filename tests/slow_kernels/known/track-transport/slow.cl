// Carries straight tracks and their 5x5 covariance across one gap, adding scattering noise.
typedef struct {
    float state[5];
    float cov[5][5];
} Track;

__kernel void transport(__global Track *tracks, int n, float dz, float scatter)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    Track t;
    for (int r = 0; r < 5; r++) {
        t.state[r] = tracks[i].state[r];
        for (int c = 0; c < 5; c++)
            t.cov[r][c] = tracks[i].cov[r][c];
    }
    for (int r = 0; r < 2; r++) {
        t.state[r] += dz * t.state[r + 2];
        for (int c = 0; c < 5; c++)
            t.cov[r][c] += dz * t.cov[r + 2][c];
    }
    for (int r = 0; r < 5; r++)
        for (int c = 0; c < 2; c++)
            t.cov[r][c] += dz * t.cov[r][c + 2];
    float noise = scatter * t.state[4] * t.state[4];
    t.cov[2][2] += noise;
    t.cov[3][3] += noise;
    for (int r = 0; r < 5; r++) {
        tracks[i].state[r] = t.state[r];
        for (int c = 0; c < 5; c++)
            tracks[i].cov[r][c] = t.cov[r][c] * 1.001f;
    }
}
