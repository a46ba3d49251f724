;;; xcsh.el --- Resume and search coding-agent sessions  -*- lexical-binding: t -*-

;; Package-Requires: ((emacs "28.1"))

;;; Commentary:

;; Gives the commands `xcsh-resume', `xcsh-search' and `xcsh-diff'.  Each looks
;; in this repository or folder; with a prefix argument, in all projects.

;;; Code:

(require 'diff-mode)
(require 'json)
(require 'let-alist)
(require 'subr-x)
(require 'term)

(declare-function eat-make "ext:eat")
(declare-function vterm "ext:vterm")
(defvar vterm-kill-buffer-on-exit)
(defvar vterm-shell)

(defgroup xcsh nil "Sessions of coding agents." :group 'tools)

(defcustom xcsh-program "xcsh" "The name or path of the xcsh program." :type 'string)

(defcustom xcsh-terminal 'term
  "The terminal in which `xcsh-resume' runs a session."
  :type '(choice (const term) (const vterm) (const eat)))

(defvar-local xcsh--path nil "The path of the session that runs in this buffer.")

(defun xcsh--run (&rest arguments)
  "Return what xcsh prints for ARGUMENTS, or signal its error."
  (let ((errors (make-temp-file "xcsh"))
        (coding-system-for-read 'utf-8-unix)
        (process-environment (cons "PYTHONIOENCODING=utf-8" process-environment)))
    (with-temp-buffer
      (unwind-protect
          (let ((status (apply #'call-process xcsh-program nil (list t errors) nil arguments))
                (output (delete-and-extract-region (point-min) (point-max))))
            (insert-file-contents errors)
            (let ((complaint (string-trim (buffer-string))))
              (cond ((or (not (eql status 0)) (equal output "")) (user-error "%s" complaint))
                    ((not (equal complaint "")) (message "%s" complaint))))
            output)
        (delete-file errors)))))

(defun xcsh--line (text width)
  "Return TEXT on one line of at most WIDTH columns."
  (truncate-string-to-width (replace-regexp-in-string "[[:cntrl:]]+" " " text) width nil nil t))

(defun xcsh--name (session)
  "Return what to call SESSION."
  (let-alist session (xcsh--line (or .title .first_message) 60)))

(defun xcsh--annotation (session)
  "Return what to show beside the name of SESSION."
  (let-alist session
    (format "  %s  %s  %s" .agent (format-time-string "%F %R" (date-to-time .modified))
            (xcsh--line (or .snippet (format "%s messages  %s" .message_count (or .cwd ""))) 160))))

(defun xcsh--choose (all command &rest words)
  "Ask for a session among those of COMMAND for WORDS, here or in ALL projects."
  (let* ((scope (cond (all '("--all")) ((locate-dominating-file default-directory ".git") '("--repo"))))
         (gc-cons-threshold (max gc-cons-threshold 50000000)) ; or most of the wait is for collecting
         (sessions (json-read-from-string (apply #'xcsh--run `(,command "--json" ,@scope "--" ,@words))))
         (by-name (make-hash-table :test #'equal))
         (names (seq-map-indexed
                 (lambda (session index)
                   (let ((name (xcsh--name session)))
                     (while (gethash name by-name) (setq name (format "%s <%d>" name (1+ index))))
                     (puthash name session by-name)
                     name))
                 sessions))
         (metadata `(metadata (category . xcsh-session)
                              (display-sort-function . identity) (cycle-sort-function . identity)
                              (annotation-function . ,(lambda (name) (xcsh--annotation (gethash name by-name))))))
         (table (lambda (input predicate action)
                  (if (eq action 'metadata) metadata (complete-with-action action names input predicate))))
         ;; Names have spaces, which the minibuffer would take as a request to complete.
         (minibuffer-local-must-match-map
          (make-composed-keymap '(keymap (?\s . self-insert-command)) minibuffer-local-must-match-map)))
    (unless names (user-error "No sessions found%s" (if all "" " here; a prefix argument looks in all projects")))
    (gethash (completing-read "Session: " table nil t nil nil (car names)) by-name)))

(defun xcsh--folder (session)
  "Return the folder of SESSION if it is on this machine, else the current one."
  (let-alist session
    (if (and .cwd (not (file-remote-p .cwd)) (file-directory-p .cwd)) (file-name-as-directory .cwd) default-directory)))

(defun xcsh--display (session mode command &rest flags)
  "Show in MODE what COMMAND prints for SESSION with FLAGS."
  (let ((text (apply #'xcsh--run `(,command ,@flags "--" ,(alist-get 'path session))))
        (folder (xcsh--folder session))
        (inhibit-read-only t))
    (pop-to-buffer (get-buffer-create (format "*xcsh %s: %s*" command (xcsh--name session))))
    (erase-buffer)
    (save-excursion (insert text))
    (setq default-directory folder buffer-read-only t)
    (funcall mode)
    ;; Left on, `diff-mode' would choose a mode, and read local variables, from each hunk.
    (setq-local diff-font-lock-syntax nil)
    (set-buffer-modified-p nil)))

(defun xcsh--term-command (request)
  "Put what xcsh copies on the kill ring, and leave any other REQUEST to term."
  (if (not (string-match "\\`\032\\(.*/xcsh-copy\\):1:" request))
      (term-command-hook request)
    (let ((file (file-name-quote (match-string 1 request) t)) (coding-system-for-read 'utf-8-unix))
      (kill-new (with-temp-buffer (insert-file-contents file) (buffer-string))))))

(defun xcsh--start (name arguments)
  "Return a new terminal, called after NAME, for xcsh with ARGUMENTS."
  (require xcsh-terminal)
  (let ((buffer-name (generate-new-buffer-name (format "*xcsh: %s*" name))))
    (pcase xcsh-terminal
      ;; vterm takes no list of arguments.  Its buffer stays, so that an error can be read.
      ('vterm (let ((vterm-shell (mapconcat #'shell-quote-argument (cons xcsh-program arguments) " "))
                    (vterm-kill-buffer-on-exit nil))
                (vterm buffer-name)))
      (_ (with-current-buffer (apply (if (eq xcsh-terminal 'eat) #'eat-make #'make-term)
                                     (make-temp-name "xcsh") xcsh-program nil arguments)
           (rename-buffer buffer-name)
           (when (eq xcsh-terminal 'term)
             (setq-local term-command-function #'xcsh--term-command)
             (term-char-mode))
           (current-buffer))))))

;;;###autoload
(defun xcsh-resume (&optional all)
  "Choose a session and run it in `xcsh-terminal'.
With a prefix argument, ALL, choose among the sessions of all projects."
  (interactive "P")
  (let* ((session (xcsh--choose all "list"))
         (path (alist-get 'path session)))
    (pop-to-buffer-same-window
     (or (seq-find (lambda (buffer) (and (equal (buffer-local-value 'xcsh--path buffer) path) (get-buffer-process buffer)))
                   (buffer-list))
         (let ((default-directory (xcsh--folder session)))
           (xcsh--start (xcsh--name session)
                        (if (equal (alist-get 'agent session) "xcsh") (list "--resume" path) (list "open" "--" path))))))
    (setq xcsh--path path)))

;;;###autoload
(defun xcsh-search (query &optional all)
  "Choose a session that matches QUERY, and show its transcript at the hit.
With a prefix argument, ALL, search the sessions of all projects."
  (interactive "sSearch sessions: \nP")
  (let* ((session (apply #'xcsh--choose all "search" (split-string query))) ; whole, it would all go to a ran:
         (entry (alist-get 'entry session)))
    (apply #'xcsh--display session #'special-mode "show" (and entry (list (concat "--entry=" entry))))
    (visual-line-mode)
    ;; The hit's lines have a bar in the gutter, where stored text cannot put one.
    (let ((bar "^.\\{6\\}▌")
          (word (regexp-opt (split-string query "[\" ]" t) t))
          (case-fold-search t))
      (when (and entry (search-forward "\n\n" nil t))
        (if (re-search-forward (concat bar ".*?" word) nil t)
            (goto-char (match-beginning 1))
          (re-search-forward bar nil t))))))

;;;###autoload
(defun xcsh-diff (&optional all)
  "Choose a session and show its edits in `diff-mode'.
With a prefix argument, ALL, choose among the sessions of all projects."
  (interactive "P")
  (xcsh--display (xcsh--choose all "list") #'diff-mode "diff"))

(provide 'xcsh)
;;; xcsh.el ends here
