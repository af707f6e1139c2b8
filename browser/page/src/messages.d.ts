// What the hooks, in the page's world, and the probe, in its isolated world, send each other.

/**
 * Why code is running.
 * - `action`: it descends from the action's input.
 * - `soft`: it descends from the hover or focus that came with that input.
 * - `doubt`: it is unattributed, and an action is in progress.
 * - `background`: the page started it.
 */
export type CauseKind = "action" | "soft" | "doubt" | "background";

export type WorkType = "request" | "stream" | "worker" | "socket" | "message" | "timer" | "interval";

export interface WorkStart {
  id: number;
  type: WorkType;
  delay: number;
  /** Milliseconds since its chain of timers began. */
  age: number;
  depth: number;
  kind: CauseKind;
}

export interface ActionStart {
  id: string;
  kind: string;
  isGestureActive: boolean;
  approvesTyping?: boolean;
  allowsQueuedWrites?: boolean;
}

/** The commands that the probe can call in the hooks. Calls are synchronous, and results are primitives. */
export interface HookCommands {
  connect(): void;
  installListeners(): void;
  startAction(action: ActionStart): void;
  endGesture(): void;
  endAction(): void;
  blockSocketWrites(actionId: string): void;
  holdSocketMessages(actionId: string): void;
  releaseSocketMessage(release: { id: number; decision: string }): void;
  setRequestHeld(request: { id: number; isHeld: boolean }): void;
  getCauseKind(): CauseKind;
  getCallbackCount(): number;
  countLoadingWork(limits: { maxRequestAge: number; maxTimerDelay: number }): number;
  listPendingWork(): string;
  listBackgroundDelays(): string;
  hasHoverListener(point: { x: number; y: number }): boolean;
  hasKeyListener(): boolean;
  hasOnlyDelegatedKeyListener(): boolean;
  hasPendingHoverWork(): boolean;
  takeReceivedData(): string;
}

/** The events that pass a node to the probe. `node` accompanies the next message. */
export type NodeEventName = "node" | "shadowRoot" | "clickListener" | "keyListener" | "wheelListener";

/** Messages that the probe forwards to the server, by their `t`. `watch` is the id of an action. */
export interface ForwardedMessages {
  abandoned: { id: number; isAborted: boolean };
  formBlocked: { watch: string; url: string };
  messageHeld: {
    id: number;
    watch: string;
    url: string;
    text: string;
    previousText: string;
    isDirect: boolean;
    usedRandom: boolean;
  };
  readRequest: { watch: string; url: string };
  readResponse: { watch: string; url: string; status: number; size?: number; body: string | null };
  replied: { watch: string; url: string; text: string };
  request: {
    id: number;
    watch: string;
    method: string;
    url: string;
    kind: CauseKind;
    depth: number;
    imported?: boolean;
    usedRandom: boolean;
  };
  scriptError: { watch: string; text: string };
  sent: {
    watch: string;
    url: string;
    dropped: boolean;
    open: boolean;
    text: string;
    isDeferred: boolean;
    previousText?: string;
    usedRandom?: boolean;
  };
  socketOpened: { url: string };
}

/** All messages from the hooks, by their `t`. */
export interface HookMessages extends ForwardedMessages {
  ready: object;
  result: { value: unknown };
  workStarted: WorkStart;
  workEnded: { id: number };
  workerReached: object;
  dialogClosed: object;
  readFailed: { url: string; status: number };
  socketMessage: { isReply: boolean };
  sideEffect: { effect: string };
}
