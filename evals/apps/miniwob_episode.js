// Appended to MiniWoB's core.js. With ?seed=N&episode=KEY, it starts a repeatable episode and reports the reward, so
// that a client needs no way to run scripts in the page. Without them the page is as published.
(() => {
  const query = new URLSearchParams(location.search);
  if (!query.has("episode")) return;

  // The page draws every click on a canvas beside the task, which would give even a dead click an effect.
  core.canvasDrawClick = () => {};

  const startEpisode = core.startEpisode;
  core.startEpisode = () => {
    core.startEpisode = startEpisode;
    startEpisode();
    Math.seedrandom(Number(query.get("seed")));
    core.EPISODE_MAX_TIME = 600000;
    core.startEpisodeReal();
  };

  // A GET, so that the report is not a write of the action that ended the episode.
  const endEpisode = core.endEpisode;
  core.endEpisode = (...values) => {
    endEpisode(...values);
    fetch(`/reward?episode=${query.get("episode")}&reward=${WOB_RAW_REWARD_GLOBAL}`, { keepalive: true });
  };
})();
