;;; Drives a program in Emacs's terminals, in batch mode.  -*- lexical-binding: t -*-
(require 'term)
(require 'shell)
(require 'eshell)

(defvar-local seen 1 "Where `await' starts looking; a shell buffer only grows.")

(defun await (text)
  "Wait for TEXT, then print the buffer and a form feed.  On time-out, print it and fail."
  (let ((deadline (+ (float-time) 20)))
    (while (not (save-excursion (goto-char seen) (search-forward text nil t)))
      (when (> (float-time) deadline)
        (princ (format "%s\nWanted: %s" (buffer-string) text))
        (kill-emacs 1))
      (accept-process-output nil 0.02)))
  (princ (concat (buffer-string) "\f")))

(defun in-term (command)
  (switch-to-buffer (make-term "xcsh" "sh" nil "-c" command))
  (term-char-mode))

(defun keys (text) (term-send-raw-string text))

(defun in-shell (&optional name)
  (let ((explicit-shell-file-name "/bin/sh"))
    (switch-to-buffer (shell name))))

(defun in-eshell () (eshell))

(defun erase () (let ((inhibit-read-only t)) (erase-buffer)))

(defun enter (line)
  (goto-char (point-max))
  (insert line)
  (setq seen (point))
  (if (eq major-mode 'eshell-mode) (eshell-send-input) (comint-send-input)))
