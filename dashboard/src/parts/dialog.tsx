import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Overruled, useAction } from "../api.js";
import { Icon } from "./icon.js";
import { Problem } from "./states.js";

interface DialogProps {
  title: string;
  onClose(): void;
  onKeyDown?(event: KeyboardEvent): void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back. */
export function Dialog({ title, onClose, onKeyDown, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onKeyDown={onKeyDown}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
      <button type="button" class="button quiet dismiss" aria-label="Dismiss" onClick={onClose}>
        <Icon name="close" />
      </button>
    </dialog>
  );
}

interface ConfirmProps {
  /** On the button that opens the dialog and on the one that confirms. */
  verb: string;
  question: string;
  danger?: boolean;
  /** Gets the fields among `children`, and returns the sentence that confirms it. */
  act(form: FormData): Promise<string>;
  children: ComponentChildren;
}

function Question({ verb, question, danger, act, children, onClose }: ConfirmProps & { onClose(): void }): VNode {
  const { busy, error, run } = useAction();
  return (
    <Dialog title={question} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          void run(async () => {
            const outcome = await act(form).catch((thrown) => {
              if (thrown instanceof Overruled) onClose();
              throw thrown;
            });
            onClose();
            return outcome;
          });
        }}
      >
        {children}
        <Problem error={error} />
        <div class="controls end">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? "button primary danger" : "button primary"} disabled={busy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** A button for what cannot be undone. */
export function Confirm(props: ConfirmProps): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={props.danger ? "button danger" : "button"} onClick={() => setOpen(true)}>
        {props.verb}
      </button>
      {open && <Question {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
