// The two things that Cortex needs of Windows and Node does not offer: job objects and access lists.
import { createRequire } from "node:module";
import { toNamespacedPath } from "node:path";
import { CortexError, messageOf } from "./errors.js";

export const IS_WINDOWS: boolean = process.platform === "win32";

/** For the options of `fork`, which passes it on though its type lacks it. The runtime has no console to share. */
export const NO_WINDOW = { windowsHide: true };

type Handle = bigint;
type Native = (...args: unknown[]) => unknown;
interface Koffi {
  load(library: string): { func(declaration: string): Native };
}

function bind() {
  // Koffi's binary without its JavaScript wrapper, so that no other system has to install anything.
  const name = `@koromix/koffi-win32-${process.arch}`;
  let koffi: Koffi;
  try {
    koffi = createRequire(import.meta.url)(name);
  } catch (error) {
    const fix = "Install Cortex again with a 64-bit Node, and with its optional dependencies";
    throw new CortexError("config", `${name} cannot be loaded (${messageOf(error).split("\n")[0]}). ${fix}.`);
  }
  const [kernel, security] = [koffi.load("kernel32.dll"), koffi.load("advapi32.dll")];
  return {
    lastError: kernel.func("uint32_t GetLastError()"),
    close: kernel.func("int CloseHandle(void *)"),
    free: kernel.func("void *LocalFree(void *)"),
    openProcess: kernel.func("void *OpenProcess(uint32_t, int, uint32_t)"),
    createJob: kernel.func("void *CreateJobObjectW(void *, void *)"),
    limitJob: kernel.func("int SetInformationJobObject(void *, int, void *, uint32_t)"),
    addToJob: kernel.func("int AssignProcessToJobObject(void *, void *)"),
    openToken: security.func("int OpenProcessToken(intptr_t, uint32_t, _Out_ void **)"),
    readToken: security.func("int GetTokenInformation(void *, int, void *, uint32_t, _Out_ uint32_t *)"),
    sidAsText: security.func("int ConvertSidToStringSidW(uint64_t, _Out_ const char16_t **)"),
    parseAccess: security.func(
      "int ConvertStringSecurityDescriptorToSecurityDescriptorW(const char16_t *, uint32_t, _Out_ void **, void *)",
    ),
    setAccess: security.func("int SetFileSecurityW(const char16_t *, uint32_t, void *)"),
  };
}

let bound: ReturnType<typeof bind> | undefined;
const system = (): ReturnType<typeof bind> => (bound ??= bind());

function must<T>(result: T, what: string): T {
  if (!result) throw new CortexError("unavailable", `Windows could not ${what} (error ${system().lastError()})`);
  return result;
}

const EXTENDED_LIMITS = { kind: 9, bytes: 144, flagsAt: 16 };
const KILL_ON_JOB_CLOSE = 0x2000;
const SET_QUOTA_AND_TERMINATE = 0x0101;

/** Holds a process and all that it starts. Windows ends them when this process dies, however it dies. */
export class Job {
  private handle?: Handle = must(system().createJob(null, null), "make a job object") as Handle;

  constructor() {
    this.limit(KILL_ON_JOB_CLOSE);
  }

  /** A process that has ended already is not added. */
  add(pid: number): void {
    const child = system().openProcess(SET_QUOTA_AND_TERMINATE, 0, pid);
    if (!child) return;
    system().addToJob(this.handle, child);
    system().close(child);
  }

  /** Ends every process in it. */
  end(): void {
    if (this.handle) system().close(this.handle);
    this.handle = undefined;
  }

  /** Lets the processes in it run on. */
  release(): void {
    if (this.handle) this.limit(0);
    this.end();
  }

  private limit(flags: number): void {
    const limits = Buffer.alloc(EXTENDED_LIMITS.bytes);
    limits.writeUInt32LE(flags, EXTENDED_LIMITS.flagsAt);
    must(system().limitJob(this.handle, EXTENDED_LIMITS.kind, limits, limits.length), "set up a job object");
  }
}

const THIS_PROCESS = -1;
const TOKEN_QUERY = 8;
const TOKEN_USER = 1;
const ACCESS_LIST = 4;

function currentUser(): string {
  const { openToken, readToken, sidAsText, close } = system();
  const [token, sid, user] = [[null], [""], Buffer.alloc(256)];
  must(openToken(THIS_PROCESS, TOKEN_QUERY, token), "open the user's token");
  const wasRead = readToken(token[0], TOKEN_USER, user, user.length, [0]);
  close(token[0]);
  must(wasRead && sidAsText(user.readBigUInt64LE(), sid), "name the user");
  return String(sid[0]);
}

let user: string | undefined;

/**
 * Does what mode 0600 or 0700 does elsewhere, which Windows ignores: only the user may open the file, or the folder and
 * whatever is made in it from now on. Does nothing on another system.
 */
export function restrictToOwner(path: string): void {
  if (!IS_WINDOWS) return;
  const { parseAccess, setAccess, free } = system();
  const descriptor = [null];
  user ??= currentUser();
  // Takes nothing from the parent folder, and hands full access for the user down to files and folders.
  must(parseAccess(`D:P(A;OICI;FA;;;${user})`, 1, descriptor, null), "make an access list");
  try {
    must(setAccess(toNamespacedPath(path), ACCESS_LIST, descriptor[0]), `make ${path} private`);
  } finally {
    free(descriptor[0]);
  }
}
